import type { Settings } from '../config/settings.ts';
import type { Instant } from '../util/clock.ts';
import type { Random } from '../util/random.ts';
import { Timers } from '../util/timers.ts';
import type { Batch, Effect, Notice } from './effects.ts';
import { Epochs } from './epochs.ts';
import { type Counters, type EpochRecord, epochAt, skipIssuedJobIds } from './numbering.ts';
import type { Stored, TableWrite, TableWriter } from './records.ts';

export type CounterTables = { counters: Counters; epoch: EpochRecord };

export const COUNTERS_KEY = 'site';

export function newCounters(epoch: number): Counters {
  return { epoch, starts: 0, lastJob: 0, lastSerial: 0 };
}

/** What every module shares: the time, the generator, the counters and the batch being gathered. */
export class Context<Tables = unknown> implements TableWriter<Tables> {
  readonly timers = new Timers();
  readonly epochs: Epochs;
  readonly isFirstStartAfterRestore: boolean;
  readonly #counters: Counters;
  /** The monotonic time at which `uptimeMs` would have been zero. */
  readonly #uptimeOriginMs: number;
  #writes: TableWrite[] = [];
  #effects: Effect[] = [];

  constructor(
    readonly settings: Settings,
    readonly random: Random,
    public now: Instant,
    stored: Stored<CounterTables>,
  ) {
    // From the date, so that a site that lost its store and kept its key starts above its old numbers.
    this.#counters = stored.counters.get(COUNTERS_KEY) ?? newCounters(epochAt(now.wallMs));
    const { uptimeMs = 0, backedUpAt } = this.#counters;
    this.#uptimeOriginMs = now.monotonicMs - uptimeMs;
    this.isFirstStartAfterRestore = backedUpAt !== undefined;
    this.epochs = new Epochs(this, this.#counters, stored.epoch.values(), (key, value) =>
      this.#write({ table: 'epoch', key, value }),
    );
    // The age matters only for an epoch that is ahead of the date, as a clock that was once wrong leaves it.
    const ageMs = now.wallMs - (backedUpAt ?? now.wallMs);
    this.epochs.start(epochAt(1000 * this.#counters.epoch + ageMs));
    if (backedUpAt !== undefined) {
      this.skipJobIds(ageMs);
      this.epochs.forgetPast();
      this.#counters.backedUpAt = undefined;
      this.#counters.restoredAtUptimeMs = uptimeMs;
    }
  }

  get nowMs(): number {
    return this.now.monotonicMs;
  }

  /**
   * How long the gateway has run, over all its starts. Whatever is removed for its age is aged by this and not by
   * the date, so no wrong clock can bring a removal forward. A record that has no such stamp counts from zero.
   */
  get uptimeMs(): number {
    return this.nowMs - this.#uptimeOriginMs;
  }

  /** Zero for a site that was never restored. */
  get restoredAtUptimeMs(): number {
    return this.#counters.restoredAtUptimeMs ?? 0;
  }

  /** The next start goes on from the uptime that was last saved. */
  saveCounters(): void {
    this.#counters.uptimeMs = this.uptimeMs;
    this.#write({ table: 'counters', key: COUNTERS_KEY, value: this.#counters });
  }

  /** For a site whose records are out of date, by `ageMs` if that is known. */
  skipJobIds(ageMs = 0): void {
    Object.assign(this.#counters, skipIssuedJobIds(this.#counters, this.now.wallMs, ageMs));
    this.saveCounters();
  }

  /** For a stored time. One that seems to lie ahead, after a clock step, counts as now. */
  monotonicOf(wallMs: number): number {
    return this.nowMs - Math.max(0, this.now.wallMs - wallMs);
  }

  /** Whether this batch writes anything or, given `tables`, to any of those. */
  hasWrites(tables?: string[]): boolean {
    return this.#writes.some(({ table }) => tables?.includes(table) ?? true);
  }

  put<Name extends keyof Tables & string>(table: Name, key: string, value: Tables[Name]): void {
    this.#write({ table, key, value });
  }

  delete(table: keyof Tables & string, key: string): void {
    this.#write({ table, key, value: undefined });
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
    this.saveCounters();
    return ++this.#counters.lastJob;
  }

  takeBatch(): Batch {
    const batch = { writes: this.#writes, effects: this.#effects, wakeAtMs: this.timers.nextAtMs() };
    this.#writes = [];
    this.#effects = [];
    return batch;
  }

  #write(write: TableWrite): void {
    if (this.#writes.push(write) === 1) this.epochs.reserveVersions();
  }
}
