import { setTimeout as sleep } from 'node:timers/promises';
import type { InvitationInfo, invitationRequest, MemberInfo, PeerInfo, PeerRemovalInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { AdminResult, Invitations, PartnerAdministration } from '@intertie/core';
import type * as z from 'zod';
import type { Engine } from '../engine/engine.ts';
import type { JoinProtocol } from '../network/joining.ts';
import type { PeerDirectory } from './peer-directory.ts';

const FIRST_ADVERT_WAIT = { polls: 500, everyMs: 10 };

/** The administrator's changes to who this site's partners are. */
export class Membership {
  constructor(
    private readonly engine: Engine,
    private readonly partners: PartnerAdministration,
    private readonly invitations: Invitations,
    private readonly joinProtocol: JoinProtocol,
    private readonly directory: PeerDirectory,
    private readonly hasPool: boolean,
  ) {}

  invite({ lifetimeMs, invitee, name }: z.output<typeof invitationRequest>): Promise<InvitationInfo> {
    if (invitee === 'workers' && !this.hasPool)
      throw new UserError(
        'This site has no pool. Set backend.kind = "pool" in its intertie.toml, and restart it.',
      );
    return this.joinProtocol.invite(lifetimeMs, invitee ?? (this.hasPool && !name ? 'either' : 'site'), name);
  }

  async revokeInvitations(): Promise<{ revoked: number }> {
    return { revoked: await this.engine.request(() => this.invitations.revokeAll()) };
  }

  /** Waits a few seconds for the inviter's first advert, so that a job submitted next can already go there. */
  async join(token: string, name?: string): Promise<PeerInfo | undefined> {
    const site = await this.joinProtocol.join(token, name);
    for (let poll = 0; ; poll++) {
      const inviter = (await this.directory.members()).find(({ peerId }) => peerId === site);
      if (inviter?.idleCpus !== null || poll === FIRST_ADVERT_WAIT.polls) return inviter;
      await sleep(FIRST_ADVERT_WAIT.everyMs);
    }
  }

  async approve(peer: string, name?: string): Promise<MemberInfo> {
    const { member } = await this.#change(() => this.partners.approve(peer, name));
    return { name: member.name, peerId: member.site };
  }

  async rename(peer: string, name: string): Promise<MemberInfo> {
    const { site } = await this.#change(() => this.partners.rename(peer, name));
    return { name, peerId: site };
  }

  async remove(peer: string): Promise<PeerRemovalInfo> {
    const { member, stranded } = await this.#change(() => this.partners.remove(peer));
    return { name: member.name, peerId: member.site, strandedJobs: [...new Set(stranded)].map(String) };
  }

  async #change<Value>(action: () => AdminResult<Value>): Promise<Value> {
    const result = await this.engine.request(action);
    if (result.kind === 'refused') throw new UserError(result.reason);
    return result;
  }
}
