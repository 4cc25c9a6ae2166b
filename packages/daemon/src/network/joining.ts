import { randomBytes } from 'node:crypto';
import type { InvitationInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { Invitations, Invitee, Members, PartnerAdministration } from '@intertie/core';
import {
  codecs,
  type Invitation,
  type JoinReply,
  LIMITS,
  PROTOCOLS,
  readInvitation,
  type SiteId,
  writeInvitation,
} from '@intertie/protocol';
import type { Connection, Stream } from '@libp2p/interface';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import { Channel } from './channel.ts';
import { connect, DIAL_TIMEOUT_MS, describeFailure, openStream } from './dialling.ts';
import { type Node, ownAddresses, siteIdOf } from './node.ts';
import { RateLimit } from './rate-limit.ts';

const JOINS_PER_HOST = { perSecond: 5, burst: 100 };

/** Makes invitations, answers those who redeem them, and redeems the invitations of other sites. */
export class JoinProtocol {
  readonly #joins = new RateLimit(JOINS_PER_HOST);

  constructor(
    private readonly node: Node,
    private readonly name: string,
    private readonly engine: Engine,
    private readonly members: Members,
    private readonly invitations: Invitations,
    private readonly partners: PartnerAdministration,
    private readonly log: Logger,
  ) {}

  async invite(lifetimeMs: number, invitee: Invitee, name?: string): Promise<InvitationInfo> {
    const addresses = ownAddresses(this.node);
    if (addresses.length === 0) {
      throw new UserError(
        'This site only dials out, so nobody could answer its invitation. Ask the other site, or a member that can be dialled, for one.',
      );
    }
    const secret = randomBytes(32).toString('hex');
    const expiresAt = await this.engine.request(() =>
      this.invitations.issue(secret, lifetimeMs, invitee, name),
    );
    if (expiresAt === undefined) {
      throw new UserError(
        `${LIMITS.openInvitations} invitations are open, which is the limit. Wait for some to expire.`,
      );
    }
    const token = writeInvitation({ inviter: siteIdOf(this.node.peerId), addresses, secret });
    return { token, expiresAt: new Date(expiresAt).toISOString() };
  }

  async answer(stream: Stream, { remotePeer, remoteAddr }: Connection): Promise<void> {
    const site = siteIdOf(remotePeer);
    const channel = new Channel(stream);
    const request = await channel.read(codecs.joinRequest, DIAL_TIMEOUT_MS);
    let reply: JoinReply;
    if (!this.#joins.allows(remoteAddr.getComponents()[0]?.value ?? '')) {
      reply = { kind: 'refused', reason: 'there have been too many attempts from this address' };
    } else if (remotePeer.type !== 'Ed25519')
      reply = { kind: 'refused', reason: 'a gateway needs an Ed25519 key' };
    else {
      reply = await this.engine.request(() => this.invitations.redeem(site, request));
      this.log.info({ peerId: site, reply }, `a ${request.worker ? 'worker' : 'site'} asked to join`);
    }
    await channel.write(codecs.joinReply, reply, DIAL_TIMEOUT_MS);
    await stream.close({ signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) });
  }

  /** Redeems an invitation, makes the inviter a member, and returns its id. */
  async join(token: string, ourName?: string): Promise<SiteId> {
    const invitation = invitationIn(token);
    const { inviter, addresses } = invitation;
    if (inviter === siteIdOf(this.node.peerId)) {
      throw new UserError('This site made that invitation. Run `intertie join` at the other site.');
    }
    if (!this.members.hasRoomFor(inviter)) {
      throw new UserError(`This site has ${LIMITS.members} members, which is the limit.`);
    }
    const name = await redeem(this.node, invitation, { name: this.name });
    const admitted = await this.engine.request(() =>
      this.partners.admitInviter({ site: inviter, name, addresses }, ourName),
    );
    if (admitted.kind === 'refused') throw new UserError(admitted.reason);
    return inviter;
  }
}

export function invitationIn(token: string): Invitation {
  const invitation = readInvitation(token);
  if (invitation) return invitation;
  throw new UserError('That is not a whole invitation. Copy all that `intertie invite` printed.');
}

/** Asks the inviter to let us in, and returns its name. */
export async function redeem(
  node: Node,
  { inviter, addresses, secret }: Invitation,
  applicant: { name: string; worker?: boolean },
): Promise<string> {
  const ask = async (): Promise<JoinReply> => {
    const connection = await connect(node, inviter, addresses);
    const channel = new Channel(await openStream(connection, PROTOCOLS.join));
    channel.send(codecs.joinRequest, { secret, ...applicant, addresses: ownAddresses(node) });
    return channel.read(codecs.joinReply, DIAL_TIMEOUT_MS).finally(() => channel.abort('answered'));
  };
  const reply = await ask().catch((cause) => {
    const advice = 'Check that its daemon runs, and that its port is open to this machine.';
    throw new UserError(
      `Cannot reach the inviter at ${addresses.join(' or ')}: ${describeFailure(cause)}. ${advice}`,
    );
  });
  if (reply.kind === 'welcome') return reply.name;
  throw new UserError(`The inviter refused: ${reply.reason}. Ask for a new invitation.`);
}
