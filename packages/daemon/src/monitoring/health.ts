import { diskLevelOf } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { DiskUsageReader } from '@intertie/files';
import type { DiskMonitor } from './disk-monitor.ts';
import type { StoreMonitor } from './store-monitor.ts';

/** Whether each part works. Why one does not is for those with a token. */
export type Checks = Record<string, boolean>;

export class Health {
  constructor(
    private readonly store: Pick<StoreMonitor, 'isWorking'>,
    private readonly backend: Pick<SiteBackend, 'problem'>,
    private readonly spool: Pick<DiskUsageReader, 'read'>,
    private readonly disk: Pick<DiskMonitor, 'storeIsFull'>,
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
      spool: space !== undefined && diskLevelOf(space.usable) !== 'full',
      disk: !this.disk.storeIsFull,
    };
  }
}
