import { EventEmitter } from 'node:events';
import { Driver, type Event, type Gateway, type Notice, type Ports } from '@intertie/core';
import { NoRoomError } from '@intertie/files';
import type { Database } from '../store/database.ts';
import { BatchPacer } from './batch-pacer.ts';
import { SystemClock } from './clock.ts';

export type Notices = EventEmitter<{ notice: [Notice] }>;

/**
 * Runs the core's driver on real time, and turns its callbacks into promises. The core's ports need the engine, so it
 * is made first and gets the core and the ports later, in `run`.
 */
export class Engine {
  readonly notices: Notices = new EventEmitter<{ notice: [Notice] }>().setMaxListeners(0);
  readonly clock = new SystemClock(() => this.dispatch({ kind: 'wake' }));
  readonly #pacer = new BatchPacer();
  readonly #pendingRejections = new Set<(error: Error) => void>();
  #driver: Driver | undefined;

  constructor(private readonly database: Database) {
    // A wait for disk space may be long, so the requests that it holds up fail instead of hanging.
    database.events.on('waiting', () => {
      const error = new NoRoomError(
        'the change is not stored, and takes effect only if room comes before the daemon stops',
      );
      for (const reject of this.#pendingRejections) reject(error);
    });
  }

  run(gateway: Gateway, ports: Omit<Ports, 'notify' | 'clock'>): void {
    this.#driver = new Driver(gateway, {
      ...ports,
      clock: {
        now: () => this.clock.now(),
        wakeAt: (atMs) => this.clock.wakeAt(atMs),
        defer: (flush) => this.#pacer.defer(flush, () => gateway.hasWrites),
      },
      notify: (notice) => this.notices.emit('notice', notice),
    });
  }

  dispatch(event: Event): void {
    this.#running.dispatch(event);
  }

  /**
   * Every change to the core goes through here. Brings the core's clock up to date, calls `action`, and resolves once
   * its changes are durable. While the store has no disk space, it rejects without calling `action`.
   */
  request<Value>(action: () => Value): Promise<Value> {
    if (this.database.isWaitingForRoom) return Promise.reject(new NoRoomError('the store has no room'));
    this.#pacer.flushNow();
    return new Promise((resolve, reject) => {
      this.#running.request(action, (reply) => {
        this.#pendingRejections.delete(reject);
        if (reply.kind === 'stored') resolve(reply.value);
        else reject(reply.error);
      });
      this.#pendingRejections.add(reject);
    });
  }

  /** Runs a query that needs the current time. On a full disk the answer may show changes that are not stored yet. */
  read<Value>(query: () => Value): Promise<Value> {
    return this.request(query).catch((error) => {
      if (!(error instanceof NoRoomError)) throw error;
      return query();
    });
  }

  stop(): void {
    this.#driver?.stop(new Error('the daemon is stopping'));
    this.clock.wakeAt(undefined);
  }

  get #running(): Driver {
    if (!this.#driver) throw new Error('the engine has not been given its ports');
    return this.#driver;
  }
}
