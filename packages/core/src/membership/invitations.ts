import { type JoinReply, type JoinRequest, LIMITS, type SiteId } from '@intertie/protocol';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import type { Members } from './members.ts';

export interface InvitationRecord {
  expiresAt: number;
  usedBy?: SiteId;
}

function hashed(secret: string): string {
  return bytesToHex(sha256(hexToBytes(secret)));
}

/** Single-use, expiring secrets. Only their hashes are kept. */
export class Invitations {
  readonly #byHash: Map<string, InvitationRecord>;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    stored: OpenRecords,
  ) {
    this.#byHash = stored.invitation;
  }

  /** Returns when it expires, or undefined if too many are open. */
  issue(secret: string, lifetimeMs: number): number | undefined {
    let open = 0;
    for (const [hash, { expiresAt, usedBy }] of this.#byHash) {
      if (expiresAt <= this.context.now.wallMs) {
        this.#byHash.delete(hash);
        this.context.delete('invitation', hash);
      } else if (!usedBy) open++;
    }
    if (open >= LIMITS.openInvitations) return undefined;
    const expiresAt = this.context.now.wallMs + lifetimeMs;
    this.#save(hashed(secret), { expiresAt });
    return expiresAt;
  }

  /** The site that used a secret may use it again, since it may have missed our reply. */
  redeem(site: SiteId, { secret, name, addresses }: JoinRequest): JoinReply {
    const hash = hashed(secret);
    const invitation = this.#byHash.get(hash);
    if (!invitation) return { kind: 'refused', reason: 'the invitation is unknown or has expired' };
    if ((invitation.usedBy ?? site) !== site)
      return { kind: 'refused', reason: 'the invitation has been used' };
    if (invitation.expiresAt <= this.context.now.wallMs)
      return { kind: 'refused', reason: 'the invitation has expired' };
    if (!this.members.hasRoomFor(site))
      return { kind: 'refused', reason: `it has ${LIMITS.members} members already` };
    this.#save(hash, { ...invitation, usedBy: site });
    this.members.admit(site, name, addresses);
    return { kind: 'welcome', name: this.context.settings.name };
  }

  #save(hash: string, invitation: InvitationRecord): void {
    this.#byHash.set(hash, invitation);
    this.context.put('invitation', hash, invitation);
  }
}
