import * as z from 'zod';
import { addresses, detail, hex256, name, oneof, siteId } from './fields.ts';

export const invitation = z.object({ inviter: siteId, addresses: addresses.min(1), secret: hex256 });
export type Invitation = z.output<typeof invitation>;

export const joinRequest = z.object({ secret: hex256, name, addresses, worker: z.boolean().optional() });
export type JoinRequest = z.output<typeof joinRequest>;

export const joinReply = oneof(
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('welcome'), name }),
    z.object({ kind: z.literal('refused'), reason: detail }),
  ]),
);
export type JoinReply = z.output<typeof joinReply>;
