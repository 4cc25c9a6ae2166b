import { type JoinReply, type JoinRequest, LIMITS, type SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import type { Members } from './members.ts';
import { hashed } from './secrets.ts';
import type { Workers } from './workers.ts';

/** Who may use an invitation: one partner, any number of the pool's workers, or one of either. */
export type Invitee = 'site' | 'workers' | 'either';

export interface InvitationRecord {
  expiresAt: number;
  invitee: Invitee;
  usedBy?: { id: SiteId; worker: boolean };
}

/** Expiring secrets. Only their hashes are kept. */
export class Invitations {
  readonly #byHash: Map<string, InvitationRecord>;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly workers: Workers,
    stored: OpenRecords,
  ) {
    this.#byHash = stored.invitation;
  }

  /** Returns when it expires, or undefined if too many are open. */
  issue(secret: string, lifetimeMs: number, invitee: Invitee = 'site'): number | undefined {
    let open = 0;
    for (const [hash, { expiresAt, usedBy }] of this.#byHash) {
      if (expiresAt <= this.context.now.wallMs) {
        this.#byHash.delete(hash);
        this.context.delete('invitation', hash);
      } else if (!usedBy) open++;
    }
    if (open >= LIMITS.openInvitations) return undefined;
    const expiresAt = this.context.now.wallMs + lifetimeMs;
    this.#save(hashed(secret), { expiresAt, invitee });
    return expiresAt;
  }

  /** Whoever used a secret may use it again, since they may have missed our reply, unless they were removed. */
  redeem(id: SiteId, { secret, name, addresses, worker = false }: JoinRequest): JoinReply {
    const hash = hashed(secret);
    const invitation = this.#byHash.get(hash);
    if (!invitation) return { kind: 'refused', reason: 'the invitation is unknown or has expired' };
    const reason = this.#reasonToRefuse(invitation, id, worker);
    if (reason) return { kind: 'refused', reason };
    if (invitation.invitee !== 'workers') this.#save(hash, { ...invitation, usedBy: { id, worker } });
    if (worker) this.workers.admit(id, name);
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
    if (invitee === 'workers') return 'the invitation is for workers, and not for a partner site';
    return this.members.hasRoomFor(id) ? undefined : `it has ${LIMITS.members} members already`;
  }

  #save(hash: string, invitation: InvitationRecord): void {
    this.#byHash.set(hash, invitation);
    this.context.put('invitation', hash, invitation);
  }
}
