import { DAY_MS, HOUR_MS } from '@intertie/core';
import pLimit from 'p-limit';
import type { UserUploads } from '../uploads/user-uploads.ts';
import { clearRemovedTasks, sweepFiles } from './garbage-collector.ts';
import type { JobRemover } from './job-remover.ts';
import type { StorageParts } from './storage.ts';

const TICK = { firstMs: 1_000, laterMs: 60_000 };
/** A round reads every job, so it comes this many times in a retention period, and at least hourly. */
const ROUNDS = { perPeriod: 4, longestGapMs: HOUR_MS };
/** Files that no removal accounts for, such as half a result, wait at most this long. */
const FULL_SWEEP_MS = DAY_MS;

/** Says when retention is applied and when files are swept, and runs one such thing at a time. */
export class CleanupScheduler {
  readonly #inTurn = pLimit(1);
  readonly #stopped = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  #roundAtMs = Number.NEGATIVE_INFINITY;
  #sweptAtMs = 0;
  /** True at first, since a crash may have come between a removal and its sweep. */
  #isSweepDue = true;

  constructor(
    private readonly parts: StorageParts,
    private readonly remover: JobRemover,
    private readonly intake: UserUploads,
  ) {
    this.#planTick(TICK.firstMs);
  }

  /** Resolves to whether all that had been removed by now has left the disk. Callers share a sweep where they can. */
  sweep(): Promise<boolean> {
    this.#isSweepDue = true;
    return this.#run(() => this.#sweepIfDue());
  }

  stop(): void {
    this.#stopped.abort();
    clearTimeout(this.#timer);
  }

  get #roundGapMs(): number {
    const { jobs, uploads } = this.parts.config.retention;
    return Math.min(Math.min(jobs, uploads) / ROUNDS.perPeriod, ROUNDS.longestGapMs);
  }

  #planTick(withinMs: number): void {
    if (this.#stopped.signal.aborted) return;
    const tick = (): void => void this.#run(() => this.#tick()).then(() => this.#planTick(TICK.laterMs));
    this.#timer = setTimeout(tick, Math.min(withinMs, this.#roundGapMs));
  }

  async #tick(): Promise<boolean> {
    const { engine, blobStores, log } = this.parts;
    blobStores.pins.dropFinished((key) => engine.gateway.view.isLive(key));
    await engine.request(({ retention }) => retention.saveUptime());
    const nowMs = performance.now();
    if (nowMs - this.#roundAtMs >= this.#roundGapMs) {
      this.#roundAtMs = nowMs;
      const [jobs, uploads] = [await this.remover.expire(), await this.intake.expire()];
      if (jobs > 0) log.info({ jobs }, 'finished jobs have expired');
      if (jobs > 0 || uploads || nowMs - this.#sweptAtMs >= FULL_SWEEP_MS) this.#isSweepDue = true;
    }
    return this.#sweepIfDue();
  }

  async #sweepIfDue(): Promise<boolean> {
    if (!this.#isSweepDue) return true;
    this.#isSweepDue = false;
    let files: number | undefined;
    try {
      await clearRemovedTasks(this.parts);
      files = await sweepFiles(this.parts, this.#stopped.signal);
    } finally {
      if (files === undefined) this.#isSweepDue = true;
      else this.#sweptAtMs = performance.now();
    }
    if (files) this.parts.log.info({ files }, 'unused files were removed');
    return files !== undefined;
  }

  #run(work: () => Promise<boolean>): Promise<boolean> {
    return this.#inTurn(work).catch((err) => {
      if (!this.#stopped.signal.aborted)
        this.parts.log.error({ err }, 'old jobs and files could not be removed');
      return false;
    });
  }
}
