// What a site keeps. A file stays for as long as a stored job names it, so the one decision is when a job goes.

import type { Context } from '../context/context.ts';
import type { Counters, JobId } from '../context/numbering.ts';
import { type JobRecord, jobKey, jobState } from '../jobs/job.ts';
import type { JobIndexArchive } from '../jobs/job-index.ts';
import { indexKeys } from '../jobs/job-index.ts';
import type { JobArchive } from '../jobs/job-table.ts';
import type { ResultTotals } from '../jobs/result-totals.ts';
import type { ModularArchive } from '../modular/modular-job.ts';
import { getOrCreate } from '../util/collections.ts';

/** A job as its user knows it: a plain one is its own only part, and a modular one has its modules. */
export interface WholeJob {
  id: JobId;
  parts: JobArchive['closedJob'][];
}

export type KeepReason =
  | { kind: 'open' }
  | { kind: 'young' }
  | { kind: 'in-use' }
  /** A job that comes after it, or a rerun of its modules, has yet to take its outputs. */
  | { kind: 'feeds'; job: JobId };

export interface RetentionCriteria {
  /** An uptime. A job that finished later is kept. */
  finishedBy: number;
  /** Whether it is being downloaded or rerun. */
  isInUse(job: JobId): boolean;
  takers: OutputConsumers;
}

/** The stored jobs that are to be fed another's outputs, now or if they are rerun. */
export class OutputConsumers {
  readonly #bySource = new Map<JobId, Set<JobId>>();
  readonly #removed = new Set<JobId>();

  /** `earlier` are the jobs whose outputs are yet to refresh its inputs. */
  add({ id, partOf = id, takes = [] }: JobRecord, earlier: readonly JobId[] = []): void {
    for (const source of [...takes.flatMap(({ jobs }) => jobs), ...earlier])
      getOrCreate(this.#bySource, source, () => new Set()).add(partOf);
  }

  forget(taker: JobId): void {
    this.#removed.add(taker);
  }

  of({ id, parts }: WholeJob): JobId | undefined {
    return parts
      .flatMap(({ record }) => [...(this.#bySource.get(record.id) ?? [])])
      .find((taker) => taker !== id && !this.#removed.has(taker));
  }
}

export function reasonToKeep(
  job: WholeJob,
  { finishedBy, isInUse, takers }: RetentionCriteria,
): KeepReason | undefined {
  if (job.parts.some(({ progress }) => progress.finishedAt === undefined)) return { kind: 'open' };
  if (job.parts.some(({ progress }) => (progress.finishedAtUptimeMs ?? 0) > finishedBy))
    return { kind: 'young' };
  if (isInUse(job.id) || job.parts.some(({ record }) => isInUse(record.id))) return { kind: 'in-use' };
  const taker = takers.of(job);
  return taker === undefined ? undefined : { kind: 'feeds', job: taker };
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

export class Retention {
  constructor(
    private readonly context: Context<RemovalArchive & JobArchive & JobIndexArchive & ModularArchive>,
    private readonly results: ResultTotals,
  ) {}

  get uptimeMs(): number {
    return this.context.uptimeMs;
  }

  /**
   * The uptime by which a job must have finished to be due. A restore starts the time anew, since the backup's jobs
   * may be what it was done for.
   */
  cutOff(keepMs: number): number | undefined {
    const { uptimeMs, restoredAtUptimeMs } = this.context;
    return uptimeMs - keepMs >= restoredAtUptimeMs ? uptimeMs - keepMs : undefined;
  }

  /** Stores the uptime, so that the time which has been served outlasts a crash. */
  saveUptime(): void {
    this.context.saveCounters();
  }

  /**
   * For a job that is stored and that there is no reason to keep. It goes in one batch, but for its
   * tasks' records, which may be millions: `removedJob` says that those are yet to be cleared.
   */
  remove({ id, parts }: WholeJob): void {
    for (const { record, progress } of parts) {
      const key = jobKey(record.id);
      this.context.delete('closedJob', key);
      this.context.delete('closedInputs', key);
      this.context.put('removedJob', key, { id: record.id });
      for (const filed of indexKeys(record, jobState(progress))) this.context.delete('jobIndex', filed);
      this.results.release(record, progress);
      if (record.partOf === id) this.context.delete('modularJob', jobKey(id));
    }
  }
}
