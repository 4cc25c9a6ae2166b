import type { SiteInfo } from '@intertie/api';
import type { Administration, Members, RollbackDetector, Sharing, SiteQueries } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import type { SpecBuilder } from '../jobs/submit/spec-builder.ts';
import type { Health } from '../monitoring/health.ts';
import type { Network } from '../network/network.ts';

export class SiteStatus {
  constructor(
    private readonly self: SiteId,
    private readonly health: Health,
    private readonly network: Network,
    private readonly specs: SpecBuilder,
    private readonly queries: SiteQueries,
    private readonly sharing: Sharing,
    private readonly members: Members,
    private readonly rollbacks: RollbackDetector,
    private readonly administration: Administration,
  ) {}

  async describe(user: string): Promise<SiteInfo> {
    const { members } = this;
    const { nodeClasses, tags, takesGuests, features } = this.queries.profile();
    const wantsCopies = takesGuests && this.sharing.rules.guests.acceptsCopies;
    const rollback = this.rollbacks.recent;
    return {
      name: members.nameOf(this.self),
      peerId: this.self,
      addresses: this.network.addresses(),
      pid: process.pid,
      takesGuests,
      copies: !wantsCopies ? 'refused' : features?.includes('tracing') ? 'taken' : 'untraceable',
      drain: this.sharing.drain ?? null,
      rollback: rollback && {
        witness: members.nameOf(rollback.witness),
        proven: rollback.proven,
        noticedAt: new Date(rollback.noticedAt).toISOString(),
      },
      forwardsTo: this.specs.partnersOpenTo(user),
      nodeClasses,
      tags,
      unknownSites: this.administration.unknownNames(),
      user,
      ...(await this.health.describeBackend()),
    };
  }
}
