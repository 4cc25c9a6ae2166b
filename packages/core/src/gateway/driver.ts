import type { Gossip, PeerMessage, SiteId } from '@intertie/protocol';
import type { AttemptKey, Backend } from '../backend/backend.ts';
import type { Effect, Notice, TaskPage, Transfer } from '../context/effects.ts';
import type { ClosedTask } from '../jobs/task.ts';
import type { Clock } from '../util/clock.ts';
import type { Event } from './events.ts';
import type { Gateway } from './gateway.ts';
import type { Write } from './tables.ts';

/** The outside world, which the daemon and the simulator each provide. Only `write` may call back synchronously. */
export interface Ports {
  clock: Clock;
  store: {
    /** Atomic, and durable before `done` is called. The values are changed later, so they must be copied at once. */
    write(writes: Write[], done: (error?: Error) => void): void;
    /** Calls `done` with undefined if the store cannot be read. */
    readTasks(page: TaskPage, done: (tasks?: ClosedTask[]) => void): void;
  };
  network: {
    /** Delivery is not guaranteed. */
    send(to: SiteId, message: PeerMessage): void;
    publish(gossip: Gossip): void;
    /** Tries once, and answers with `connected` or `dial-failed`. Not used while `Links.keepsAll` is true. */
    dial?(site: SiteId): void;
    /** While `Links.keepsAll` is true, the network redials by itself afterwards. */
    hangUp?(site: SiteId): void;
  };
  files: {
    /** Retries until the transfer is abandoned or can be answered with a `fetched` event. */
    fetch(transfer: Transfer): void;
    abandon(key: AttemptKey): void;
  };
  backend: Backend;
  notify(notice: Notice): void;
  /** A write failed. Memory is now ahead of the store, so only a restart can go on. */
  halted(error: Error): void;
}

export type Reply<Value> = { kind: 'stored'; value: Value } | { kind: 'failed'; error: Error };

/**
 * Connects a gateway to its ports, and enforces the order: a batch is stored first, and only then are its messages,
 * launches and replies released. Events that arrive during a write make up the next batch.
 */
export class Driver {
  #state: 'idle' | 'busy' | Error = 'idle';
  #dirty = false;
  #replies: ((error?: Error) => void)[] = [];

  constructor(
    private readonly gateway: Gateway,
    private readonly ports: Ports,
  ) {
    this.#scheduleFlush();
  }

  dispatch(event: Event): void {
    if (this.#state instanceof Error) return;
    this.gateway.advanceTo(this.ports.clock.now());
    this.gateway.handle(event);
    this.#scheduleFlush();
  }

  /** Runs `action` now, and gives its result to `reply` once all that it changed is durable. */
  request<Value>(action: (gateway: Gateway) => Value, reply: (reply: Reply<Value>) => void): void {
    if (this.#state instanceof Error) {
      reply({ kind: 'failed', error: this.#state });
      return;
    }
    this.gateway.advanceTo(this.ports.clock.now());
    const value = action(this.gateway);
    this.#replies.push((error) => reply(error ? { kind: 'failed', error } : { kind: 'stored', value }));
    this.#scheduleFlush();
  }

  /** Releases nothing more. To the core this is no different from a crash. */
  stop(reason: Error): void {
    this.#state = reason;
    for (const reply of this.#replies.splice(0)) reply(reason);
  }

  #scheduleFlush(): void {
    this.#dirty = true;
    if (this.#state !== 'idle') return;
    this.#state = 'busy';
    this.ports.clock.defer(() => this.#flush());
  }

  #flush(): void {
    if (this.#state instanceof Error) return;
    this.#dirty = false;
    this.gateway.advanceTo(this.ports.clock.now());
    const { writes, effects, wakeAtMs } = this.gateway.takeBatch();
    const replies = this.#replies.splice(0);
    this.ports.clock.wakeAt(wakeAtMs);

    const finish = (error?: Error): void => {
      for (const reply of replies) reply(error);
      if (this.#state instanceof Error) return;
      if (error) {
        this.stop(error);
        this.ports.halted(error);
        return;
      }
      for (const effect of effects) this.#release(effect);
      this.#state = 'idle';
      if (this.#dirty) this.#scheduleFlush();
    };
    if (writes.length === 0) finish();
    else this.ports.store.write(writes, finish);
  }

  #release(effect: Effect): void {
    const { network, backend, files, store } = this.ports;
    switch (effect.kind) {
      case 'send':
        network.send(effect.to, effect.message);
        break;
      case 'publish':
        network.publish(effect.gossip);
        break;
      case 'dial':
        network.dial?.(effect.site);
        break;
      case 'hang-up':
        network.hangUp?.(effect.site);
        break;
      case 'recover':
        backend.recover(effect.live, effect.uncollected);
        break;
      case 'submit':
        backend.submit(effect.launch);
        break;
      case 'reserve':
        backend.reserve(effect.launch, effect.startWithinMs);
        break;
      case 'fetch':
        files.fetch(effect.transfer);
        break;
      case 'abandon-fetch':
        files.abandon(effect.key);
        break;
      case 'read-tasks':
        store.readTasks(effect.page, (tasks) =>
          this.dispatch({ kind: 'tasks-read', job: effect.page.job, tasks }),
        );
        break;
      case 'notice':
        this.ports.notify(effect.notice);
        break;
      default:
        backend[effect.kind](effect.key);
    }
  }
}
