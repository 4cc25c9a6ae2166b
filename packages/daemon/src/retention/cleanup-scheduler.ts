import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS, HOUR_MS, type Retention } from '@intertie/core';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine/engine.ts';
import type { UserUploads } from '../uploads/user-uploads.ts';
import type { GarbageCollector } from './garbage-collector.ts';
import type { JobRemover } from './job-remover.ts';

const TICK = { firstMs: 1_000, laterMs: 60_000 };
/** Looking for expired jobs reads every job, so it is done only `perPeriod` times per retention period, or hourly. */
const EXPIRY_CHECKS = { perPeriod: 4, longestGapMs: HOUR_MS };
/** Files that become unused without a removal, such as half of a result, wait at most this long for collection. */
const LONGEST_COLLECTION_GAP_MS = DAY_MS;

/** Decides when old jobs and uploads expire and when garbage is collected, and runs one of these at a time. */
export class CleanupScheduler {
  readonly #oneAtATime = pLimit(1);
  readonly #stopping = new AbortController();
  #expiredAtMs = Number.NEGATIVE_INFINITY;
  #collectedAtMs = 0;
  /** This starts as true, because the daemon may have crashed between a removal and the collection that follows it. */
  #isCollectionDue = true;

  constructor(
    private readonly engine: Engine,
    private readonly retention: Retention,
    private readonly remover: JobRemover,
    private readonly uploads: UserUploads,
    private readonly collector: GarbageCollector,
    private readonly currentPeriods: () => Config['retention'],
    private readonly log: Logger,
  ) {}

  async runUntilStopped(): Promise<void> {
    const { signal } = this.#stopping;
    const pause = (ms: number): Promise<boolean> =>
      sleep(Math.min(ms, this.#expiryGapMs), true, { signal }).catch(() => false);
    for (let ms = TICK.firstMs; await pause(ms); ms = TICK.laterMs) await this.#enqueue(() => this.#tick());
  }

  /** Resolves to whether the files of all jobs removed so far have left the disk. Concurrent callers share a run. */
  collectNow(): Promise<boolean> {
    this.#isCollectionDue = true;
    return this.#enqueue(() => this.#collectIfDue());
  }

  stop(): void {
    this.#stopping.abort();
  }

  get #expiryGapMs(): number {
    const { jobs, uploads } = this.currentPeriods();
    return Math.min(Math.min(jobs, uploads) / EXPIRY_CHECKS.perPeriod, EXPIRY_CHECKS.longestGapMs);
  }

  async #tick(): Promise<boolean> {
    this.collector.unpinEndedAttempts();
    await this.engine.request(() => this.retention.saveUptime());
    const nowMs = performance.now();
    if (nowMs - this.#expiredAtMs >= this.#expiryGapMs) {
      this.#expiredAtMs = nowMs;
      const jobs = await this.remover.expire(this.currentPeriods().jobs);
      const hadUploads = await this.uploads.expire(this.currentPeriods().uploads);
      if (jobs > 0) this.log.info({ jobs }, 'finished jobs have expired');
      if (jobs > 0 || hadUploads || nowMs - this.#collectedAtMs >= LONGEST_COLLECTION_GAP_MS)
        this.#isCollectionDue = true;
    }
    return this.#collectIfDue();
  }

  async #collectIfDue(): Promise<boolean> {
    if (!this.#isCollectionDue) return true;
    this.#isCollectionDue = false;
    let files: number | undefined;
    try {
      await this.collector.deleteTasksOfRemovedJobs();
      files = await this.collector.deleteUnusedFiles(this.#stopping.signal);
    } finally {
      if (files === undefined) this.#isCollectionDue = true;
      else this.#collectedAtMs = performance.now();
    }
    if (files) this.log.info({ files }, 'unused files were removed');
    return files !== undefined;
  }

  #enqueue(work: () => Promise<boolean>): Promise<boolean> {
    return this.#oneAtATime(work).catch((err) => {
      if (!this.#stopping.signal.aborted) this.log.error({ err }, 'old jobs and files could not be removed');
      return false;
    });
  }
}
