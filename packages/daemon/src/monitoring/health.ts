import type { SiteBackend } from '../backends/site-backend.ts';
import type { SpoolGauge } from './spool-gauge.ts';
import type { StoreWatch } from './store-watch.ts';

/** With less, the next upload or task is all but sure to fail. */
const FULL_SPOOL_BYTES = 64 * 2 ** 20;

/** Whether each part works. Why one does not is for those with a token. */
export type Checks = Record<string, boolean>;

export class Health {
  constructor(
    private readonly store: Pick<StoreWatch, 'isWorking'>,
    private readonly backend: Pick<SiteBackend, 'problem'>,
    private readonly spool: Pick<SpoolGauge, 'read'>,
  ) {}

  /** What the gateway can do nothing without. */
  liveness(): Checks {
    return { store: this.store.isWorking };
  }

  /** What it needs to take a job and run it here. */
  async readiness(): Promise<Checks> {
    const space = await this.spool.read();
    return {
      ...this.liveness(),
      backend: this.backend.problem() === undefined,
      spool: space !== undefined && space.freeBytes >= FULL_SPOOL_BYTES && space.hasFreeInodes,
    };
  }
}
