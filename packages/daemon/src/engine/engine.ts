import { EventEmitter } from 'node:events';
import { Driver, type Event, type Gateway, type Notice, type Ports } from '@intertie/core';
import { NoRoomError } from '@intertie/files';
import type { Store } from '../store/store.ts';
import { BatchPacer } from './batch-pacer.ts';

/** The daemon's handle on the core. Its ports need it before it can be given them, hence `run`. */
export class Engine {
  readonly notices = new EventEmitter<{ notice: [Notice] }>().setMaxListeners(0);
  readonly #pace = new BatchPacer();
  readonly #unanswered = new Set<(error: Error) => void>();
  #driver: Driver | undefined;

  constructor(
    readonly gateway: Gateway,
    private readonly store?: Pick<Store, 'isWaitingForRoom' | 'events'>,
  ) {
    // The wait may be long, so those who asked are not left without an answer.
    store?.events.on('waiting', () => {
      const error = new NoRoomError(
        'the change is not stored, and takes effect only if room comes before the daemon stops',
      );
      for (const reject of this.#unanswered) reject(error);
    });
  }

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

  /** Resolves once all that `action` changed is durable. While the store has no room, `action` is refused untried. */
  request<Value>(action: (gateway: Gateway) => Value): Promise<Value> {
    if (this.store?.isWaitingForRoom) return Promise.reject(new NoRoomError('the store has no room'));
    this.#pace.hurry();
    return new Promise((resolve, reject) => {
      this.#running.request(action, (reply) => {
        this.#unanswered.delete(reject);
        if (reply.kind === 'stored') resolve(reply.value);
        else reject(reply.error);
      });
      this.#unanswered.add(reject);
    });
  }

  /** A request that changes nothing. While the store has no room it is answered from memory, which may be ahead. */
  read<Value>(look: (gateway: Gateway) => Value): Promise<Value> {
    return this.request(look).catch((error) => {
      if (!(error instanceof NoRoomError)) throw error;
      return look(this.gateway);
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
