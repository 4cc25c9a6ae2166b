import type { HealthInfo } from '@intertie/api';
import { diskLevelOf } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { DiskUsageReader } from '@intertie/files';
import type { DiskMonitor } from './disk-monitor.ts';
import type { StoreMonitor } from './store-monitor.ts';

/** Whether each part works. Anybody can read this, so it does not say why a part fails. */
export type Checks = Record<string, boolean>;

export function verdictOf(checks: Checks): HealthInfo {
  const failing = Object.keys(checks).filter((name) => !checks[name]);
  return { ok: failing.length === 0, failing };
}

/** No check waits for the store, because a stalled store is one of the things that they must report. */
export class Health {
  constructor(
    private readonly store: StoreMonitor,
    private readonly backend: SiteBackend,
    private readonly spool: DiskUsageReader,
    private readonly disk: DiskMonitor,
  ) {}

  /** Checks the parts without which the gateway can do nothing. */
  liveness(): Checks {
    return { store: this.store.isWorking };
  }

  /** Checks the parts that the gateway needs to accept a job and run it here. */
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
