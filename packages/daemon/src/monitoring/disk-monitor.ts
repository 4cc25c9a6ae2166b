import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '@intertie/api';
import { type DiskLevel, type DiskStatus, diskStatusOf } from '@intertie/core';
import type { DiskUsageReader, InputCache, SpoolSpace } from '@intertie/files';
import type { Outcome } from '@intertie/protocol';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { Store } from '../store/store.ts';

const CHECK_MS = 1_000;
/** The core is not woken for a smaller change in the room for inputs. */
const NOTABLE_CHANGE = 1 / 32;
/** A guest that has filled the disk is stopped, and its files are removed, within about this time. */
const GUEST_PATIENCE = { tries: 25, everyMs: 200 };

const NEWS: Record<DiskLevel, string> = {
  ok: 'the disk has room again',
  low: 'the disk is nearly full, so the site takes no guests',
  full: 'the disk is full, so the site takes no jobs and starts no tasks',
};

const FULL_DISK =
  "The gateway's disk is full, so it takes no jobs and starts no tasks. Free some space there, as with `intertie remove`, and it goes on by itself.";

export interface Watched {
  store: Pick<Store, 'refillReserve'>;
  spool: DiskUsageReader;
  room: SpoolSpace;
  cache: InputCache;
  engine: Engine;
  log: Logger;
}

/** Keeps the core told how much room the store and the spool have, and refuses jobs while they have none. */
export class DiskMonitor {
  #status: DiskStatus | undefined;
  #checking: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #storeIsFull = false;

  constructor(private readonly watched: Watched) {}

  get level(): DiskLevel {
    return this.#status?.level ?? 'ok';
  }

  get storeIsFull(): boolean {
    return this.#storeIsFull;
  }

  /** Why the site takes nothing, with the cure. */
  get problem(): string | undefined {
    return this.level === 'full' ? FULL_DISK : undefined;
  }

  start(): Promise<void> {
    this.#timer = setInterval(() => void this.check(), CHECK_MS);
    return this.check();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#checking;
  }

  /** Measures now. Callers share one measurement. */
  check(): Promise<void> {
    this.#checking ??= this.#measure()
      .catch((err) => this.watched.log.error({ err }, 'the disk could not be measured'))
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  /** For every task that ends here. */
  onEnded(outcome: Outcome): void {
    this.#trim(this.watched.room.onEnded(outcome));
  }

  /** Throws on a full disk. Where a guest may have filled it, it first waits for that guest to be stopped. */
  async refuseIfFull(): Promise<void> {
    const { view } = this.watched.engine.gateway;
    for (let tries = 0; ; tries++) {
      await this.check();
      if (!this.problem) return;
      if (view.occupancy().guests === 0 || tries === GUEST_PATIENCE.tries)
        throw new ApiError(507, this.problem);
      await sleep(GUEST_PATIENCE.everyMs);
    }
  }

  async #measure(): Promise<void> {
    const { store, spool, cache, engine, log } = this.watched;
    this.#storeIsFull = !(await store.refillReserve());
    const space = (await spool.read())?.usable;
    // A spool that does not answer is the back end's to report.
    if (!space) return;
    const cachedBytes = await cache.bytes();
    this.#trim(cache.fit(space, cachedBytes));
    const status = diskStatusOf(space, cachedBytes, this.#storeIsFull);
    if (status.level !== this.level) log[status.level === 'ok' ? 'info' : 'warn'](NEWS[status.level]);
    else if (this.#status && isClose(status.inputRoomBytes, this.#status.inputRoomBytes)) return;
    this.#status = status;
    engine.dispatch({ kind: 'disk', status });
  }

  #trim(trimming: Promise<void>): void {
    trimming.catch((err) => this.watched.log.error({ err }, 'unused files could not be removed'));
  }
}

function isClose(one: number, other: number): boolean {
  return Math.abs(one - other) <= NOTABLE_CHANGE * Math.min(one, other);
}
