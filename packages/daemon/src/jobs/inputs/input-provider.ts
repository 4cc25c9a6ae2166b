import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '@intertie/common';
import type { FeedResult, JobId } from '@intertie/core';
import type { PinOwner } from '@intertie/files';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { Engine } from '../../engine/engine.ts';
import { gatherModuleInputs, type Sources } from './module-inputs.ts';

const MODULES_AT_ONCE = 4;
/** A disk that is full for a moment need not fail the module. */
const RETRY_DELAYS_MS = [1_000, 10_000, 60_000];

/** Gives each job or module whose turn has come its inputs. It keeps no records: after a restart the core asks again. */
export class InputProvider {
  readonly #limit = pLimit(MODULES_AT_ONCE);
  #stopped = false;

  constructor(
    private readonly engine: Engine,
    private readonly sources: Omit<Sources, 'nameOf'>,
    private readonly log: Logger,
  ) {
    engine.notices.on('notice', (notice) => {
      if (notice.kind !== 'inputs-due') return;
      const { job } = notice;
      this.#feed(job).catch((err) => this.#stopped || log.error({ err, job }, 'a module was not fed'));
    });
  }

  stop(): void {
    this.#stopped = true;
    this.#limit.clearQueue();
  }

  #feed(job: JobId): Promise<void> {
    return this.sources.blobStores.pins.during(async (holder) => {
      const fed = await this.#gather(job, holder, RETRY_DELAYS_MS);
      await this.engine.request(({ modular }) => modular.feed(job, fed));
    });
  }

  async #gather(
    job: JobId,
    holder: PinOwner,
    [delayMs, ...laterDelaysMs]: readonly number[],
  ): Promise<FeedResult> {
    const { members } = this.engine.gateway;
    const sources: Sources = { ...this.sources, nameOf: (site) => members.nameOf(site) };
    try {
      return await this.#limit(() => gatherModuleInputs(job, sources, holder));
    } catch (err) {
      if (this.#stopped) throw err;
      this.log.warn({ err, job }, "a module's inputs could not be gathered");
      if (delayMs === undefined)
        return {
          kind: 'failed',
          failure: { cause: 'feeding-failed', detail: errorCode(err) ?? "the gateway's log says why" },
        };
      await sleep(delayMs, undefined, { ref: false });
      return this.#gather(job, holder, laterDelaysMs);
    }
  }
}
