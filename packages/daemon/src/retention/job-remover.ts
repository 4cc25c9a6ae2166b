import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CopyTable,
  HOUR_MS,
  type JobId,
  type KeepReason,
  OutputConsumers,
  type Retention,
  reasonToKeep,
  type WholeJob,
} from '@intertie/core';
import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';
import type { Engine } from '../engine/engine.ts';
import { jobRemovedError } from '../jobs/lookup.ts';
import { earlierJobs } from '../store/earlier-jobs.ts';
import { type JobReader, partsOf } from '../store/job-reader.ts';
import type { Store } from '../store/store.ts';
import { ActivityTracker, LONGEST_PAUSE_MS } from '../util/activity-tracker.ts';
import { expireTravelRecords } from './travel-records.ts';

const JOBS_PER_BATCH = 250;
/** A fetch that has made no request for this long has ended, and is not merely between two files. */
const FETCH_IDLE_MS = 300;
/** A copy's files outlast it by this long, so that the next copy of its script need not upload them again. */
const COPIES_KEPT_MS = HOUR_MS;

/** Removes finished jobs from the store. The garbage collector deletes their tasks and files afterwards. */
export class JobRemover {
  readonly #readers = new ActivityTracker<JobId>();
  /** The jobs that the core has removed, and that may still be in the store. */
  readonly #beingRemoved = new Set<JobId>();
  /** Two removals that read the same job at once would both subtract its bytes from its owner's total. */
  readonly #oneAtATime = pLimit(1);

  constructor(
    private readonly engine: Engine,
    private readonly retention: Retention,
    private readonly copies: CopyTable,
    private readonly store: Store,
    private readonly reader: JobReader,
  ) {}

  /** Keeps a job from being removed until the returned function is called. Throws if its removal has begun. */
  pin(id: string): (wasServed: boolean) => void {
    if (this.#beingRemoved.has(Number(id))) throw jobRemovedError(id);
    return this.#readers.begin(Number(id));
  }

  /** Removes these jobs whatever their age. Returns the reason for each job that had to be kept. */
  async remove(ids: JobId[]): Promise<Map<JobId, KeepReason>> {
    const jobs = await this.#read(ids);
    // `intertie remove` often follows a fetch at once, so wait to see whether that fetch has ended.
    if (jobs.flatMap(idsOf).some((id) => this.#readers.wasActiveSince(id, performance.now() - FETCH_IDLE_MS)))
      await sleep(2 * FETCH_IDLE_MS);
    const sinceMs = performance.now() - FETCH_IDLE_MS;
    const consumers = jobs.some(isModular)
      ? (await this.#scanAllJobs(Number.NEGATIVE_INFINITY)).consumers
      : await this.#openConsumers();
    return this.#removeAll(ids, Number.POSITIVE_INFINITY, sinceMs, consumers);
  }

  /** Removes the jobs that finished more than `keepMs` ago, and the copies that are done with. Returns how many. */
  async expire(keepMs: number): Promise<number> {
    return (await this.#expireCopies()) + (await this.#expireJobs(keepMs));
  }

  /** What a copy was sent, and where, stays in its own record. */
  async #expireCopies(): Promise<number> {
    const ids = (await this.reader.copyIds()).filter((id) => !this.copies.isOpen(id));
    if (ids.length === 0) return 0;
    const finishedBy = (await this.engine.request(() => this.retention.uptimeMs)) - COPIES_KEPT_MS;
    const sinceMs = performance.now() - LONGEST_PAUSE_MS;
    return ids.length - (await this.#removeAll(ids, finishedBy, sinceMs, await this.#openConsumers())).size;
  }

  async #expireJobs(keepMs: number): Promise<number> {
    this.#readers.forgetBefore(performance.now() - LONGEST_PAUSE_MS);
    const finishedBy = await this.engine.request(() => this.retention.cutOff(keepMs));
    if (finishedBy === undefined) return 0;
    await expireTravelRecords(this.store, finishedBy);
    const sinceMs = performance.now() - Math.min(keepMs, LONGEST_PAUSE_MS);
    const { expired, consumers } = await this.#scanAllJobs(finishedBy);
    return expired.size - (await this.#removeAll([...expired], finishedBy, sinceMs, consumers)).size;
  }

  /** Keeps any job that was used since `sinceMs`. That also covers a rerun that is too new to be among `consumers`. */
  async #removeAll(
    ids: JobId[],
    finishedBy: number,
    sinceMs: number,
    consumers: OutputConsumers,
  ): Promise<Map<JobId, KeepReason>> {
    const kept = new Map<JobId, KeepReason>();
    const isInUse = (id: JobId): boolean => this.#readers.wasActiveSince(id, sinceMs);
    const removeOrKeep = (job: WholeJob): void => {
      const reason = reasonToKeep(job, { finishedBy, consumers, isInUse });
      if (reason) kept.set(job.id, reason);
      else {
        this.retention.remove(job);
        consumers.forget(job.id);
        for (const id of idsOf(job)) this.#beingRemoved.add(id);
      }
    };
    // A rerun must be removed before the job whose outputs it takes.
    const newestFirst = [...new Set(ids)].sort((a, b) => b - a);
    for (const batch of chunk(newestFirst, JOBS_PER_BATCH)) {
      await this.#oneAtATime(async () => {
        const jobs = await this.#read(batch);
        await this.engine.request(() => jobs.forEach(removeOrKeep)).finally(() => this.#beingRemoved.clear());
      });
    }
    return kept;
  }

  async #scanAllJobs(finishedBy: number): Promise<{ expired: Set<JobId>; consumers: OutputConsumers }> {
    const [expired, consumers] = [new Set<JobId>(), await this.#openConsumers()];
    await this.store.withSnapshot(async (snapshot) => {
      for await (const page of snapshot.pages('openJob'))
        for (const [, record] of page) consumers.add(record);
      for await (const page of snapshot.pages('closedJob')) {
        for (const [, { record, progress }] of page) {
          consumers.add(record);
          if ((progress.finishedAtUptimeMs ?? 0) <= finishedBy) expired.add(record.partOf ?? record.id);
        }
      }
    });
    return { expired, consumers };
  }

  /** Finds the open jobs that still need the outputs of the jobs that they come after. */
  #openConsumers(): Promise<OutputConsumers> {
    return this.store.withSnapshot(async (snapshot) => {
      const consumers = new OutputConsumers();
      // A single consumer is enough to keep a job, so no chain of jobs is walked twice.
      const visited = new Set<JobId>();
      for await (const page of snapshot.pages('openJob')) {
        for (const [, record] of page)
          if (record.refresh?.isDue || record.takes)
            consumers.add(record, [...(await earlierJobs(this.reader, record, visited)).keys()]);
      }
      return consumers;
    });
  }

  async #read(ids: JobId[]): Promise<WholeJob[]> {
    const jobs = await Promise.all(ids.map((id) => this.reader.anyJob(id)));
    return jobs.flatMap((job) => (job ? [{ id: job.record.id, parts: partsOf(job) }] : []));
  }
}

function idsOf({ id, parts }: WholeJob): JobId[] {
  return [id, ...parts.map(({ record }) => record.id)];
}

function isModular({ parts }: WholeJob): boolean {
  return parts.some(({ record }) => record.partOf !== undefined);
}
