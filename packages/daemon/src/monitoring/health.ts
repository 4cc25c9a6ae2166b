import { statfs } from 'node:fs/promises';
import type { HealthInfo, SiteInfo } from '@intertie/api';
import { diskLevelOf } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { DiskUsageReader } from '@intertie/files';
import type { Config } from '../config/schema.ts';
import type { DiskMonitor } from './disk-monitor.ts';
import type { StoreMonitor } from './store-monitor.ts';

/** Each check says whether a part works. Anybody can read the checks, so they do not say why a part fails. */
type Checks = Record<string, boolean>;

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
    private readonly backendConfig: Config['backend'],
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

  /** Only signed-in users get this description, so it may say why the back end cannot start tasks. */
  async describeBackend(): Promise<Pick<SiteInfo, 'sandboxed' | 'backend'>> {
    const { backend, disk } = this;
    const { kind, network } = this.backendConfig;
    await disk.check();
    const { bavail, bsize } = await statfs(this.spool.dir);
    const problem = disk.problem ?? backend.problem() ?? null;
    return {
      sandboxed: backend.sandboxed,
      backend: { kind, problem, network, spoolFreeBytes: bavail * bsize, disk: disk.level },
    };
  }
}
