import { statfs } from 'node:fs/promises';
import type { SiteInfo } from '@intertie/api';
import type { Members, RollbackDetector, Sharing, SiteQueries } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { SiteId } from '@intertie/protocol';
import type { Config } from '../config/schema.ts';
import type { SpecBuilder } from '../jobs/submit/spec-builder.ts';
import type { DiskMonitor } from '../monitoring/disk-monitor.ts';
import type { Network } from '../network/network.ts';

/** Describes this site to one of its users. */
export class SiteStatus {
  constructor(
    private readonly self: SiteId,
    private readonly backendConfig: Config['backend'],
    private readonly spoolPath: string,
    private readonly backend: SiteBackend,
    private readonly network: Network,
    private readonly disk: DiskMonitor,
    private readonly specs: SpecBuilder,
    private readonly queries: SiteQueries,
    private readonly sharing: Sharing,
    private readonly members: Members,
    private readonly rollbacks: RollbackDetector,
  ) {}

  async describe(user: string): Promise<SiteInfo> {
    const { backend, disk, members } = this;
    const { nodeClasses, tags, takesGuests } = this.queries.profile();
    await disk.check();
    const { bavail, bsize } = await statfs(this.spoolPath);
    const rollback = this.rollbacks.recent;
    return {
      name: members.nameOf(this.self),
      peerId: this.self,
      addresses: this.network.addresses(),
      pid: process.pid,
      sandboxed: backend.sandboxed,
      takesGuests,
      drain: this.sharing.drain ?? null,
      rollback: rollback && {
        witness: members.nameOf(rollback.witness),
        proven: rollback.proven,
        noticedAt: new Date(rollback.noticedAt).toISOString(),
      },
      forwardsTo: this.specs.partnersOpenTo(user),
      nodeClasses,
      tags,
      user,
      backend: {
        kind: this.backendConfig.kind,
        problem: disk.problem ?? backend.problem() ?? null,
        network: this.backendConfig.network,
        spoolFreeBytes: bavail * bsize,
        disk: disk.level,
      },
    };
  }
}
