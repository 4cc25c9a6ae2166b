import { type JoinReply, type JoinRequest, LIMITS, type SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { StoredMap } from '../context/stored-map.ts';
import type { Members } from '../membership/members.ts';
import { hashSecret } from '../membership/secrets.ts';
import type { Workers } from '../membership/workers.ts';
import type { Sharing } from '../sharing/sharing.ts';

/** Who may use an invitation: one partner, any number of the pool's workers, or one of either. */
export type Invitee = 'site' | 'workers' | 'either';

export interface InvitationRecord {
  issuedAt: number;
  expiresAt: number;
  invitee: Invitee;
  /** The name to give to the site that uses the invitation. */
  name?: string;
  usedBy?: { id: SiteId; worker: boolean };
}

/** How many of the invitations could be used at this time. */
export function countOpen(invitations: InvitationRecord[], wallMs: number): number {
  return invitations.filter(({ usedBy, expiresAt }) => !usedBy && expiresAt > wallMs).length;
}

/** Invitations are secrets that expire. Only their hashes are stored. */
export class Invitations {
  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly workers: Workers,
    private readonly sharing: Sharing,
    private readonly byHash: StoredMap<InvitationRecord>,
  ) {}

  /** Returns the time of expiry, or undefined if too many invitations are open. */
  issue(secret: string, lifetimeMs: number, invitee: Invitee = 'site', name?: string): number | undefined {
    const { wallMs } = this.context.now;
    for (const hash of this.byHash.keys())
      if ((this.byHash.get(hash)?.expiresAt ?? 0) <= wallMs) this.byHash.delete(hash);
    if (countOpen(this.byHash.values(), wallMs) >= LIMITS.openInvitations) return undefined;
    const expiresAt = wallMs + lifetimeMs;
    this.byHash.set(hashSecret(secret), { issuedAt: wallMs, expiresAt, invitee, name });
    return expiresAt;
  }

  /** Returns how many invitations could still have been used. */
  revokeAll(): number {
    const open = countOpen(this.byHash.values(), this.context.now.wallMs);
    for (const hash of this.byHash.keys()) this.byHash.delete(hash);
    return open;
  }

  /** A site or worker may use its secret again, since it may have missed our reply, unless it was removed. */
  redeem(id: SiteId, { secret, name, addresses, worker = false }: JoinRequest): JoinReply {
    const hash = hashSecret(secret);
    const invitation = this.byHash.get(hash);
    if (!invitation) return { kind: 'refused', reason: 'the invitation is unknown, revoked or has expired' };
    const reason =
      this.#reasonToRefuse(invitation, id, worker) ??
      (worker ? undefined : this.#siteProblem(invitation, id, name));
    if (reason) return { kind: 'refused', reason };
    if (invitation.invitee !== 'workers') this.byHash.set(hash, { ...invitation, usedBy: { id, worker } });
    if (worker) this.workers.admit(id, name);
    else if (invitation.name) this.members.admitAs(id, invitation.name, addresses);
    else this.members.admit(id, name, addresses);
    return { kind: 'welcome', name: this.context.settings.name };
  }

  #reasonToRefuse(
    { usedBy, expiresAt, invitee }: InvitationRecord,
    id: SiteId,
    worker: boolean,
  ): string | undefined {
    const isStillIn = (worker ? this.workers : this.members).get(id) !== undefined;
    if (usedBy && !(usedBy.id === id && usedBy.worker === worker && isStillIn))
      return 'the invitation has been used';
    if (expiresAt <= this.context.now.wallMs) return 'the invitation has expired';
    if (worker) {
      if (invitee === 'site') return 'the invitation is for a partner site, and not for a worker';
      return this.workers.hasRoomFor(id) ? undefined : `it has ${LIMITS.workers} workers already`;
    }
    return invitee === 'workers' ? 'the invitation is for workers, and not for a partner site' : undefined;
  }

  #siteProblem({ issuedAt, name }: InvitationRecord, id: SiteId, wanted: string): string | undefined {
    const { members, sharing } = this;
    if (issuedAt < (members.removedAt(id) ?? 0))
      return 'it has removed this site since it made the invitation';
    if (name === undefined && sharing.wouldGainRights(id, wanted))
      return `its rules mention the name ${wanted}, so the invitation must be made with --name`;
    if (name !== undefined && (members.holderOf(name) ?? id) !== id)
      return `the invitation is for the name ${name}, which another site has`;
    return members.hasRoomFor(id) ? undefined : `it has ${LIMITS.members} members already`;
  }
}
