import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, replaceFile, UserError } from '@intertie/common';
import type { SiteId } from '@intertie/protocol';
import { invitationIn, redeem } from '../network/joining.ts';
import type { Node } from '../network/node.ts';

/** The gateway that a worker has joined, as gateway.json records it. The worker accepts no other key at its addresses. */
export interface Enrolment {
  gateway: SiteId;
  addresses: string[];
  siteName: string;
  /** The used invitation's hash is kept, so that a service that passes the same --join at every start redeems it once. */
  invitation: string;
}

/** Joins a pool with `token`, or returns the pool that the worker's directory has joined already. */
export async function enrol(node: Node, dir: string, name: string, token?: string): Promise<Enrolment> {
  const path = join(dir, 'gateway.json');
  const known: Enrolment | undefined = await readFile(path, 'utf8').then(JSON.parse, ifMissing);
  if (token === undefined) {
    if (known) return known;
    throw new UserError(
      `${dir} has joined no pool. Give --join with what \`intertie invite --workers\` prints at the gateway.`,
    );
  }
  const invitation = invitationIn(token);
  const used = createHash('sha256').update(invitation.secret).digest('hex');
  if (known?.invitation === used) return known;
  const siteName = await redeem(node, invitation, { name, worker: true });
  const { inviter: gateway, addresses } = invitation;
  const enrolment = { gateway, addresses, siteName, invitation: used };
  await replaceFile(path, JSON.stringify(enrolment), { flush: true });
  return enrolment;
}
