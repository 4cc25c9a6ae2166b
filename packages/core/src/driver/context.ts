import type { AttemptId, Version } from '@intertie/protocol';
import type { Settings } from '../settings.ts';
import type { Batch, Effect, Notice } from './effects.ts';
import type { Instant } from './events.ts';
import type { Random } from './random.ts';
import type { Counters, Table, Tables, Write } from './records.ts';
import { Timers } from './timers.ts';

export const COUNTERS_KEY = 'site';
const VERSIONS_PER_START = 2 ** 32;
/** More than a gateway accepts, taken over any stretch of time. */
const JOBS_PER_SECOND = 1_000;

export function newCounters(epoch: number): Counters {
  return { epoch, starts: 0, lastJob: 0, lastSerial: 0 };
}

/** What every module shares: the time, the generator, the counters and the batch being gathered. */
export class Context {
  readonly timers = new Timers();
  readonly #counters: Counters;
  #versionsIssued = 0;
  #writes: Write[] = [];
  #effects: Effect[] = [];

  constructor(
    readonly settings: Settings,
    readonly random: Random,
    public now: Instant,
    stored: Map<string, Counters>,
  ) {
    // From the date, so that a site that lost its store and kept its key starts above its old numbers.
    const epoch = Math.max(1, Math.floor(now.wallMs / 1000));
    this.#counters = stored.get(COUNTERS_KEY) ?? newCounters(epoch);
    this.#leaveBackupBehind(epoch);
    this.#advance('starts');
  }

  get nowMs(): number {
    return this.now.monotonicMs;
  }

  /** The first start after the latest restore, if there has been one. */
  get restoredAt(): number | undefined {
    return this.#counters.restoredAt;
  }

  /** For a stored time. One that seems to lie ahead, after a clock step, counts as now. */
  monotonicOf(wallMs: number): number {
    return this.nowMs - Math.max(0, this.now.wallMs - wallMs);
  }

  /** The value is stored as it stands when the batch is taken. */
  put<Name extends Table>(table: Name, key: string, value: Tables[Name]): void {
    this.#writes.push({ table, key, value });
  }

  delete(table: Table, key: string): void {
    this.#writes.push({ table, key, value: undefined });
  }

  emit(effect: Effect): void {
    this.#effects.push(effect);
  }

  notify(notice: Notice): void {
    this.emit({ kind: 'notice', notice });
  }

  after(key: string, delayMs: number, fire: () => void): void {
    this.timers.set(key, this.nowMs + delayMs, fire);
  }

  nextJob(): number {
    return this.#advance('lastJob');
  }

  nextAttempt(job: number, task: number): AttemptId {
    return { job, task, epoch: this.#counters.epoch, serial: this.#advance('lastSerial') };
  }

  /** Rises across restarts too, without a write for each advert. */
  nextVersion(): Version {
    const { epoch, starts } = this.#counters;
    return { epoch, sequence: starts * VERSIONS_PER_START + this.#versionsIssued++ };
  }

  takeBatch(): Batch {
    const batch = { writes: this.#writes, effects: this.#effects, wakeAtMs: this.timers.nextAtMs() };
    this.#writes = [];
    this.#effects = [];
    return batch;
  }

  /**
   * At the first start after a restore, goes past all that the site can have issued since its backup. That
   * is judged by the date, since an earlier restore of the same backup has left no other trace.
   */
  #leaveBackupBehind(epochNow: number): void {
    const counters = this.#counters;
    const { backedUpAt, lastJob, skippedJobs = [] } = counters;
    if (backedUpAt === undefined) return;
    const seconds = Math.max(1, Math.ceil((this.now.wallMs - backedUpAt) / 1000));
    counters.epoch = Math.max(counters.epoch + 1, epochNow);
    counters.lastJob = (Math.ceil(lastJob / JOBS_PER_SECOND) + seconds) * JOBS_PER_SECOND;
    counters.skippedJobs = [...skippedJobs, [lastJob + 1, counters.lastJob]];
    counters.backedUpAt = undefined;
    counters.restoredAt = this.now.wallMs;
  }

  #advance(counter: 'starts' | 'lastJob' | 'lastSerial'): number {
    this.put('counters', COUNTERS_KEY, this.#counters);
    return ++this.#counters[counter];
  }
}
