// Remembers how the copies of each script have fared, and those of each directory's scripts taken together.

import { clamp } from 'es-toolkit';
import type { Instant } from '../../util/clock.ts';
import { DAY_MS } from '../../util/time.ts';
import type { HomeReason } from '../reasons/home-reason.ts';

const MAX_RECORDS = 500;
/** A workflow engine writes a new script for each job. This many accepted in a row speak for the next. */
const SIBLINGS_TO_PROVE = 3;
/** After this many tasks in a row are dropped for good, more copies would only waste a partner's time. */
export const DROPS_TO_GIVE_UP = 3;
/** The user may mend a file that the script reads, so it is tried again after a pause, which doubles each time. */
const FIRST_PAUSE_MS = 600_000;

export interface TrackRecord {
  key: string;
  /** Copies accepted since the last that was dropped. */
  accepted: number;
  /** Tasks dropped for good since the last that was accepted. */
  dropped?: { count: number; reason: HomeReason; at: number; rulesVersion: string };
  /** Running means of its runtime and of its time limit, which users scale with the work. */
  usual?: { runtimeMs: number; limitMs?: number };
}

export interface Script {
  scriptKey: string;
  workDir: string;
}

export class TrackRecords {
  /** The least recently changed comes first. */
  readonly #records: Map<string, TrackRecord>;
  #hasChanged = false;

  constructor(stored: TrackRecord[]) {
    this.#records = new Map(stored.map((record) => [record.key, record]));
  }

  /** A copy of it will very likely be accepted. */
  isProven({ scriptKey, workDir }: Script): boolean {
    const own = this.#records.get(scriptKey);
    if (own?.accepted || own?.dropped) return own.accepted > 0;
    return (this.#records.get(workDir)?.accepted ?? 0) >= SIBLINGS_TO_PROVE;
  }

  whyHopeless({ scriptKey }: Script, rulesVersion: string, now: Instant): HomeReason | undefined {
    const dropped = this.#records.get(scriptKey)?.dropped;
    if (!dropped || dropped.count < DROPS_TO_GIVE_UP || dropped.rulesVersion !== rulesVersion)
      return undefined;
    const pauseMs = Math.min(DAY_MS, FIRST_PAUSE_MS * 2 ** (dropped.count - DROPS_TO_GIVE_UP));
    return now.wallMs < dropped.at + pauseMs ? dropped.reason : undefined;
  }

  runtimeMsOf({ scriptKey }: Script, limitMs: number | undefined): number | undefined {
    const usual = this.#records.get(scriptKey)?.usual;
    return usual && scaled(usual, limitMs);
  }

  noteRun({ scriptKey }: Script, ranMs: number, limitMs: number | undefined): void {
    const record = this.#change(scriptKey);
    const earlierMs = record.usual ? scaled(record.usual, limitMs) : ranMs;
    record.usual = { runtimeMs: Math.round((earlierMs + ranMs) / 2), limitMs };
  }

  /** The agent may not stay for the end of this run. Most jobs that get so far use a good part of their limit. */
  noteLongRun(script: Script, ranMs: number, limitMs: number | undefined): void {
    if (ranMs <= (this.runtimeMsOf(script, limitMs) ?? 0)) return;
    const runtimeMs = clamp(2 * ranMs, (limitMs ?? 0) / 2, limitMs ?? Number.POSITIVE_INFINITY);
    this.#change(script.scriptKey).usual = { runtimeMs, limitMs };
  }

  noteAccepted({ scriptKey, workDir }: Script): void {
    for (const record of [this.#change(scriptKey), this.#change(workDir)]) {
      record.accepted++;
      record.dropped = undefined;
    }
  }

  noteDroppedForGood(
    { scriptKey, workDir }: Script,
    reason: HomeReason,
    rulesVersion: string,
    now: Instant,
  ): void {
    this.#change(workDir).accepted = 0;
    const record = this.#change(scriptKey);
    const earlier = record.dropped?.rulesVersion === rulesVersion ? record.dropped.count : 0;
    record.accepted = 0;
    record.dropped = { count: earlier + 1, reason, at: now.wallMs, rulesVersion };
  }

  /** All the records, if any has changed since the last call. */
  takeIfChanged(): TrackRecord[] | undefined {
    if (!this.#hasChanged) return undefined;
    this.#hasChanged = false;
    return [...this.#records.values()];
  }

  #change(key: string): TrackRecord {
    const record = this.#records.get(key) ?? { key, accepted: 0 };
    this.#records.delete(key);
    this.#records.set(key, record);
    const [oldest] = this.#records.keys();
    if (oldest !== undefined && this.#records.size > MAX_RECORDS) this.#records.delete(oldest);
    this.#hasChanged = true;
    return record;
  }
}

function scaled(usual: NonNullable<TrackRecord['usual']>, limitMs: number | undefined): number {
  return limitMs && usual.limitMs ? (usual.runtimeMs * limitMs) / usual.limitMs : usual.runtimeMs;
}
