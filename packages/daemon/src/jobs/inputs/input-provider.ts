import { errorCode } from '@intertie/common';
import type { FeedResult, JobId, ModularJobs } from '@intertie/core';
import type { BlobStores, PinOwner } from '@intertie/files';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import type { Logger } from 'pino';
import type { Engine } from '../../engine/engine.ts';
import type { InputGatherer } from './input-gatherer.ts';

const CONCURRENT_JOBS = 4;
/** Retries come after 1, 10 and 60 seconds, so that a disk that is full for a moment does not fail the job. */
const RETRIES = { retries: 3, minTimeout: 1_000, factor: 10, maxTimeout: 60_000, unref: true };

/**
 * Gives a job or module its inputs when the jobs that it waits for have ended. It keeps no records, because the core
 * asks again after a restart.
 */
export class InputProvider {
  readonly #limit = pLimit(CONCURRENT_JOBS);
  readonly #stopping = new AbortController();

  constructor(
    private readonly engine: Engine,
    private readonly modular: ModularJobs,
    private readonly gatherer: InputGatherer,
    private readonly pins: BlobStores['pins'],
    private readonly log: Logger,
  ) {
    engine.notices.on('notice', (notice) => {
      if (notice.kind !== 'inputs-due') return;
      this.#provide(notice.job).catch((err) => {
        if (!this.#stopping.signal.aborted)
          log.error({ err, job: notice.job }, 'a job did not get its inputs');
      });
    });
  }

  stop(): void {
    this.#stopping.abort();
    this.#limit.clearQueue();
  }

  #provide(job: JobId): Promise<void> {
    return this.pins.during(async (pinOwner) => {
      const result = await this.#gather(job, pinOwner);
      await this.engine.request(() => this.modular.feed(job, result));
    });
  }

  #gather(job: JobId, pinOwner: PinOwner): Promise<FeedResult> {
    const { signal } = this.#stopping;
    return pRetry(() => this.#limit(() => this.gatherer.gather(job, pinOwner)), {
      ...RETRIES,
      signal,
      onFailedAttempt: ({ error: err }) => {
        if (!signal.aborted) this.log.warn({ err, job }, "a job's inputs could not be gathered");
      },
    }).catch((error) => {
      signal.throwIfAborted();
      const detail = errorCode(error) ?? "the gateway's log says why";
      return { kind: 'failed', failure: { cause: 'feeding-failed', detail } };
    });
  }
}
