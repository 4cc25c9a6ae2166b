import { EventEmitter } from 'node:events';
import { Driver, type Event, type Gateway, type Notice, type Ports } from '@intertie/core';
import { BatchPace } from './batch-pace.ts';

/** The daemon's handle on the core. Its ports need it before it can be given them, hence `run`. */
export class Engine {
  readonly notices = new EventEmitter<{ notice: [Notice] }>().setMaxListeners(0);
  readonly #pace = new BatchPace();
  #driver: Driver | undefined;

  constructor(readonly gateway: Gateway) {}

  run({ clock, ...ports }: Omit<Ports, 'notify'>): void {
    this.#driver = new Driver(this.gateway, {
      ...ports,
      clock: {
        now: () => clock.now(),
        wakeAt: (atMs) => clock.wakeAt(atMs),
        defer: (flush) => this.#pace.defer(flush),
      },
      notify: (notice) => this.notices.emit('notice', notice),
    });
  }

  dispatch(event: Event): void {
    this.#running.dispatch(event);
  }

  /** Resolves once all that `action` changed is durable. */
  request<Value>(action: (gateway: Gateway) => Value): Promise<Value> {
    this.#pace.hurry();
    return new Promise((resolve, reject) => {
      this.#running.request(action, (reply) =>
        reply.kind === 'stored' ? resolve(reply.value) : reject(reply.error),
      );
    });
  }

  stop(): void {
    this.#driver?.stop(new Error('the daemon is stopping'));
  }

  get #running(): Driver {
    if (!this.#driver) throw new Error('the engine has not been given its ports');
    return this.#driver;
  }
}
