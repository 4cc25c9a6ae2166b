import * as z from 'zod';
import { jobInfo } from './jobs.ts';
import { peerInfo } from './peers.ts';

export const gatewayEvent = z.discriminatedUnion('event', [
  z
    .object({ event: z.literal('resync'), data: z.object({}) })
    .describe(
      'Comes first, and again in place of events that were missed. Read the jobs that you follow anew.',
    ),
  z.object({ event: z.literal('job'), data: jobInfo }).describe('The new state of a job that has changed.'),
  z
    .object({ event: z.literal('peers'), data: z.array(peerInfo) })
    .describe('All peers, whenever one changes.'),
]);
export type GatewayEvent = z.output<typeof gatewayEvent>;
