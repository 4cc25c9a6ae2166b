import type { Instant } from '../util/clock.ts';
import type { Random } from '../util/random.ts';
import { Timers } from '../util/timers.ts';
import type { Batch, Effect, Notice, TableWrite } from './effects.ts';
import { Epochs } from './epochs.ts';
import { type Counters, type EpochRecord, epochAt, skipIssuedJobIds } from './numbering.ts';
import type { Settings } from './settings.ts';
import { StoredMap } from './stored-map.ts';

// A module can write only its own tables, and gateway/tables.ts lists them all. Most modules are given a `StoredMap`.
// One that writes history, or keeps its rows in a form of its own, takes a `Context<{ guest: GuestRecord }>` instead.

/** The rows that were loaded at the start, each table in the order of its keys. */
export type Stored<Tables> = { [Name in keyof Tables]: Map<string, Tables[Name]> };

export interface TableWriter<Tables> {
  /** The value is stored as it stands when the batch is taken. */
  put<Name extends keyof Tables & string>(table: Name, key: string, value: Tables[Name]): void;
  delete(table: keyof Tables & string, key: string): void;
}

export type CounterTables = { counters: Counters; epoch: EpochRecord };

export const COUNTERS_KEY = 'site';

export function newCounters(epoch: number): Counters {
  return { epoch, starts: 0, lastJob: 0, lastSerial: 0 };
}

/** What every module shares: the time, timers, random numbers, counters and the batch being gathered. */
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
    // The first epoch comes from the date, so a site that lost its store but kept its key starts above its old numbers.
    this.#counters = stored.counters.get(COUNTERS_KEY) ?? newCounters(epochAt(now.wallMs));
    const { uptimeMs = 0, backedUpAt } = this.#counters;
    this.#uptimeOriginMs = now.monotonicMs - uptimeMs;
    this.isFirstStartAfterRestore = backedUpAt !== undefined;
    this.epochs = new Epochs(this, this.#counters, this.storedMap('epoch', stored.epoch));
    // The backup's age matters only if the stored epoch is ahead of the date, because the clock was once wrong.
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
   * How long the gateway has run, over all its starts. Records expire by this and not by the date, so a wrong clock
   * cannot delete them early. A record without an uptime stamp counts as made at zero.
   */
  get uptimeMs(): number {
    return this.nowMs - this.#uptimeOriginMs;
  }

  /** Zero for a site that was never restored. */
  get restoredAtUptimeMs(): number {
    return this.#counters.restoredAtUptimeMs ?? 0;
  }

  /** Saves the uptime too, and the next start continues from that value. */
  saveCounters(): void {
    this.#counters.uptimeMs = this.uptimeMs;
    this.#write({ table: 'counters', key: COUNTERS_KEY, value: this.#counters });
  }

  /** Skips the job ids that lost records may have used. `ageMs` is the age of the surviving records, if known. */
  skipJobIds(ageMs = 0): void {
    Object.assign(this.#counters, skipIssuedJobIds(this.#counters, this.now.wallMs, ageMs));
    this.saveCounters();
  }

  /** Converts a stored wall time. A time in the future, as after a step of the clock, counts as now. */
  monotonicOf(wallMs: number): number {
    return this.nowMs - Math.max(0, this.now.wallMs - wallMs);
  }

  /** Whether this batch writes to any of `tables`, or to any table at all if none are given. */
  hasWrites(tables?: string[]): boolean {
    return this.#writes.some(({ table }) => tables?.includes(table) ?? true);
  }

  put<Name extends keyof Tables & string>(table: Name, key: string, value: Tables[Name]): void {
    this.#write({ table, key, value });
  }

  delete(table: keyof Tables & string, key: string): void {
    this.#write({ table, key, value: undefined });
  }

  storedMap<Row>(table: string, rows: Map<string, Row>): StoredMap<Row> {
    return new StoredMap(rows, (key, value) => this.#write({ table, key, value }));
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
