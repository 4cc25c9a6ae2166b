import { setTimeout as sleep } from 'node:timers/promises';
import {
  chunks,
  type JobId,
  type KeepReason,
  OutputConsumers,
  reasonToKeep,
  type WholeJob,
} from '@intertie/core';
import pLimit from 'p-limit';
import { earlierJobs } from '../store/earlier-jobs.ts';
import { ActivityTracker, LONGEST_PAUSE_MS } from '../util/activity-tracker.ts';
import type { StorageParts } from './storage.ts';

const JOBS_PER_BATCH = 250;
/** Tells a fetch that has just ended from one that is between two files. */
const QUIET_MS = 300;

/** Takes finished jobs out of the store. Their files are left to the sweep. */
export class JobRemover {
  readonly #readers = new ActivityTracker<JobId>();
  /** Removed in the core, and perhaps not yet in the store. */
  readonly #leaving = new Set<JobId>();
  /** A job must be read and removed in one turn, or two removals would both free its bytes. */
  readonly #inTurn = pLimit(1);

  constructor(private readonly parts: StorageParts) {}

  /** Keeps a job until the function that this returns is called. Undefined if it is too late. */
  pin(id: JobId): ((wasServed: boolean) => void) | undefined {
    return this.#leaving.has(id) ? undefined : this.#readers.begin(id);
  }

  /** Removes these whole jobs whatever their age, and returns why it has kept any. */
  async remove(ids: JobId[]): Promise<Map<JobId, KeepReason>> {
    const jobs = await this.#read(ids);
    const known = jobs.flatMap(idsOf);
    // A fetch that has just ended should not keep its job, so it is given the time to fall quiet.
    if (known.some((id) => this.#readers.wasActiveSince(id, performance.now() - QUIET_MS)))
      await sleep(2 * QUIET_MS);
    const sinceMs = performance.now() - QUIET_MS;
    const takers = jobs.some(isModular)
      ? (await this.#survey(Number.NEGATIVE_INFINITY)).takers
      : await this.#openTakers();
    return this.#removeAll(ids, Number.POSITIVE_INFINITY, sinceMs, takers);
  }

  /** Removes the jobs whose time is up, and returns how many. */
  async expire(): Promise<number> {
    const keepMs = this.parts.config.retention.jobs;
    this.#readers.forgetBefore(performance.now() - LONGEST_PAUSE_MS);
    const finishedBy = await this.parts.engine.request(({ retention }) => retention.cutOff(keepMs));
    if (finishedBy === undefined) return 0;
    const sinceMs = performance.now() - Math.min(keepMs, LONGEST_PAUSE_MS);
    const { due, takers } = await this.#survey(finishedBy);
    return due.size - (await this.#removeAll([...due], finishedBy, sinceMs, takers)).size;
  }

  /** Keeps any job that was used since `sinceMs`, which also covers a rerun that is too new to be in `takers`. */
  async #removeAll(
    ids: JobId[],
    finishedBy: number,
    sinceMs: number,
    takers: OutputConsumers,
  ): Promise<Map<JobId, KeepReason>> {
    const kept = new Map<JobId, KeepReason>();
    const demands = { finishedBy, takers, isInUse: (id: JobId) => this.#readers.wasActiveSince(id, sinceMs) };
    // Newest first, so that a rerun goes before the job that it takes from.
    const ordered = [...new Set(ids)].sort((a, b) => b - a);
    for (const batch of chunks(ordered, JOBS_PER_BATCH)) {
      await this.#inTurn(async () => {
        const jobs = await this.#read(batch);
        const removal = this.parts.engine.request(({ retention }) => {
          for (const job of jobs) {
            const reason = reasonToKeep(job, demands);
            if (reason) kept.set(job.id, reason);
            else {
              retention.remove(job);
              takers.forget(job.id);
              for (const id of idsOf(job)) this.#leaving.add(id);
            }
          }
        });
        await removal.finally(() => this.#leaving.clear());
      });
    }
    return kept;
  }

  async #survey(finishedBy: number): Promise<{ due: Set<JobId>; takers: OutputConsumers }> {
    const [due, takers] = [new Set<JobId>(), await this.#openTakers()];
    const snapshot = this.parts.store.snapshot();
    try {
      for await (const page of snapshot.pages('openJob')) for (const [, record] of page) takers.add(record);
      for await (const page of snapshot.pages('closedJob')) {
        for (const [, { record, progress }] of page) {
          takers.add(record);
          if ((progress.finishedAtUptimeMs ?? 0) <= finishedBy) due.add(record.partOf ?? record.id);
        }
      }
    } finally {
      await snapshot.close();
    }
    return { due, takers };
  }

  /** The open jobs that have yet to be given the outputs of those that they come after. */
  async #openTakers(): Promise<OutputConsumers> {
    const { store, reader } = this.parts;
    const takers = new OutputConsumers();
    // One taker is enough to keep a job, so no chain is walked twice.
    const seen = new Set<JobId>();
    const snapshot = store.snapshot();
    try {
      for await (const page of snapshot.pages('openJob')) {
        for (const [, record] of page)
          if (record.refresh?.isDue)
            takers.add(record, [...(await earlierJobs(reader, record, seen)).keys()]);
      }
    } finally {
      await snapshot.close();
    }
    return takers;
  }

  async #read(ids: JobId[]): Promise<WholeJob[]> {
    const { reader } = this.parts;
    const jobs = ids.map(async (id) => {
      const plain = await reader.job(id);
      const parts = plain ? [plain] : (await reader.modularJob(id))?.modules;
      return parts ? [{ id, parts }] : [];
    });
    return (await Promise.all(jobs)).flat();
  }
}

function idsOf({ id, parts }: WholeJob): JobId[] {
  return [id, ...parts.map(({ record }) => record.id)];
}

function isModular({ parts }: WholeJob): boolean {
  return parts.some(({ record }) => record.partOf !== undefined);
}
