// Decides when a finished job is removed. Files need no rule of their own: they stay while a stored job names them.

import type { Context } from '../context/context.ts';
import type { Counters, JobId } from '../context/numbering.ts';
import { type JobRecord, jobKey, jobState } from '../jobs/job.ts';
import { indexKeys, type JobIndexArchive } from '../jobs/job-index.ts';
import type { JobArchive } from '../jobs/job-table.ts';
import type { ResultTotals } from '../jobs/result-totals.ts';
import type { ModularArchive } from '../modular/modular-job.ts';
import { getOrCreate } from '../util/collections.ts';

/** A job as its user sees it. A plain job has one part, and a modular job has one part for each module. */
export interface WholeJob {
  id: JobId;
  parts: JobArchive['closedJob'][];
}

export type KeepReason =
  | { kind: 'open' }
  | { kind: 'young' }
  | { kind: 'in-use' }
  /** A later job, or a rerun of this job's modules, still needs its outputs. */
  | { kind: 'feeds'; job: JobId };

export interface RetentionCriteria {
  /** A job that finished after this uptime is kept. */
  finishedBy: number;
  /** Whether the job is being downloaded or rerun. */
  isInUse(job: JobId): boolean;
  consumers: OutputConsumers;
}

/** Tracks the stored jobs that need another job's outputs, now or if they are rerun. */
export class OutputConsumers {
  readonly #bySource = new Map<JobId, Set<JobId>>();
  readonly #removed = new Set<JobId>();

  /** `earlier` are the jobs whose outputs must still refresh this job's inputs. */
  add({ id, partOf = id, takes = [] }: JobRecord, earlier: readonly JobId[] = []): void {
    for (const source of [...takes.flatMap(({ jobs }) => jobs), ...earlier])
      getOrCreate(this.#bySource, source, () => new Set()).add(partOf);
  }

  forget(consumer: JobId): void {
    this.#removed.add(consumer);
  }

  of({ id, parts }: WholeJob): JobId | undefined {
    return parts
      .flatMap(({ record }) => [...(this.#bySource.get(record.id) ?? [])])
      .find((consumer) => consumer !== id && !this.#removed.has(consumer));
  }
}

export function reasonToKeep(
  job: WholeJob,
  { finishedBy, isInUse, consumers }: RetentionCriteria,
): KeepReason | undefined {
  if (job.parts.some(({ progress }) => progress.finishedAt === undefined)) return { kind: 'open' };
  if (job.parts.some(({ progress }) => (progress.finishedAtUptimeMs ?? 0) > finishedBy))
    return { kind: 'young' };
  if (isInUse(job.id) || job.parts.some(({ record }) => isInUse(record.id))) return { kind: 'in-use' };
  const consumer = consumers.of(job);
  return consumer === undefined ? undefined : { kind: 'feeds', job: consumer };
}

/** Why the store has no job with this id. Ids are never reused, so a removed job needs no tombstone. */
export function absenceOf(
  id: JobId,
  { lastJob, skippedJobs = [] }: Counters,
): 'unknown' | 'removed' | 'not-restored' {
  if (id < 1 || id > lastJob) return 'unknown';
  return skippedJobs.some(([first, last]) => first <= id && id <= last) ? 'not-restored' : 'removed';
}

export type RemovalArchive = {
  /** A removed job whose tasks' records are yet to be cleared. */
  removedJob: { id: number };
};

/** Measures the retention period, and removes a job's records. */
export class Retention {
  constructor(
    private readonly context: Context<RemovalArchive & JobArchive & JobIndexArchive & ModularArchive>,
    private readonly results: ResultTotals,
  ) {}

  get uptimeMs(): number {
    return this.context.uptimeMs;
  }

  /**
   * A job that finished by this uptime is old enough to remove. A restore restarts the period, since the backup's jobs
   * may be the reason for the restore.
   */
  cutOff(keepMs: number): number | undefined {
    const { uptimeMs, restoredAtUptimeMs } = this.context;
    return uptimeMs - keepMs >= restoredAtUptimeMs ? uptimeMs - keepMs : undefined;
  }

  /** Stores the uptime, so that a crash does not extend the retention period. */
  saveUptime(): void {
    this.context.saveCounters();
  }

  /**
   * Removes a stored job for which `reasonToKeep` found no reason. Its task records may number millions, so they are
   * not deleted in this batch: a `removedJob` record marks them for later.
   */
  remove({ id, parts }: WholeJob): void {
    for (const { record, progress } of parts) {
      const key = jobKey(record.id);
      this.context.delete('closedJob', key);
      this.context.delete('closedInputs', key);
      this.context.put('removedJob', key, { id: record.id });
      for (const entry of indexKeys(record, jobState(progress))) this.context.delete('jobIndex', entry);
      this.results.release(record, progress);
      if (record.partOf === id) this.context.delete('modularJob', jobKey(id));
    }
  }
}
