import { setTimeout as sleep } from 'node:timers/promises';
import { type DiskLevel, type DiskStatus, diskStatusOf, type SiteQueries } from '@intertie/core';
import type { DiskUsageReader, InputCache } from '@intertie/files';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { Database } from '../store/database.ts';
import { RequestError } from '../util/request-error.ts';

const CHECK_MS = 1_000;
/** The core is told of a change in the space for inputs only if it is larger than this fraction. */
const NOTABLE_CHANGE = 1 / 32;
/** Within about this time, a guest that has filled the disk is stopped and its files are removed. */
const GUEST_EVICTION = { polls: 25, everyMs: 200 };

const LOG_MESSAGES: Record<DiskLevel, string> = {
  ok: 'the disk has room again',
  low: 'the disk is nearly full, so the site takes no guests',
  full: 'the disk is full, so the site takes no jobs and starts no tasks',
};

const FULL_DISK =
  "The gateway's disk is full, so it takes no jobs and starts no tasks. Free some space there, as with `intertie remove`, and it goes on by itself.";

/** Tells the core how much free space the store and the spool have, and refuses jobs while they have none. */
export class DiskMonitor {
  #status: DiskStatus | undefined;
  #checking: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #storeIsFull = false;

  constructor(
    private readonly engine: Engine,
    private readonly database: Database,
    private readonly spoolUsage: DiskUsageReader,
    private readonly cache: InputCache,
    private readonly site: SiteQueries,
    private readonly log: Logger,
  ) {}

  get level(): DiskLevel {
    return this.#status?.level ?? 'ok';
  }

  get storeIsFull(): boolean {
    return this.#storeIsFull;
  }

  /** The message for users while the disk is full. */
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

  /** Measures the free space now. Concurrent callers share one measurement. */
  check(): Promise<void> {
    this.#checking ??= this.#measure()
      .catch((err) => this.log.error({ err }, 'the disk could not be measured'))
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  /** Throws if the disk is full. If a guest may have filled it, first waits for that guest to be stopped. */
  async refuseIfFull(): Promise<void> {
    for (let poll = 0; ; poll++) {
      await this.check();
      if (!this.problem) return;
      if (this.site.occupancy().guests === 0 || poll === GUEST_EVICTION.polls)
        throw new RequestError('disk-full', this.problem);
      await sleep(GUEST_EVICTION.everyMs);
    }
  }

  async #measure(): Promise<void> {
    const { cache, log } = this;
    this.#storeIsFull = !(await this.database.refillReserve());
    const space = (await this.spoolUsage.read())?.usable;
    // If the spool does not answer, there is nothing to do here, because the back end reports that.
    if (!space) return;
    const cachedBytes = await cache.bytes();
    cache.fit(space, cachedBytes).catch((err) => log.error({ err }, 'unused files could not be removed'));
    const status = diskStatusOf(space, cachedBytes, this.#storeIsFull);
    if (status.level !== this.level) log[status.level === 'ok' ? 'info' : 'warn'](LOG_MESSAGES[status.level]);
    else if (this.#status && isClose(status.inputRoomBytes, this.#status.inputRoomBytes)) return;
    this.#status = status;
    this.engine.dispatch({ kind: 'disk', status });
  }
}

function isClose(one: number, other: number): boolean {
  return Math.abs(one - other) <= NOTABLE_CHANGE * Math.min(one, other);
}
