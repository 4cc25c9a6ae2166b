import * as z from 'zod';
import { nodeClassInfo } from './site.ts';

const counts = z.object({ successes: z.number(), failures: z.number() });

const ratingInfo = z.object({
  chance: z.number(),
  firstHand: counts.describe('The counts fade with time.'),
  hearsay: counts.describe('What others report, at the weight that they are given.'),
});
export type RatingInfo = z.output<typeof ratingInfo>;

export const peerInfo = z.object({
  name: z.string(),
  peerId: z.string(),
  connected: z.boolean(),
  relay: z.string().nullable(),
  draining: z.boolean(),
  problem: z.string().nullable().describe('Why it could not be reached, the last time that we tried.'),
  addresses: z.array(z.string()),
  cpus: z.int().nullable().describe('Null until its first advert.'),
  idleCpus: z.int().nullable(),
  takesGuests: z.boolean().nullable(),
  nodeClasses: z.array(nodeClassInfo),
  tags: z.array(z.string()),
  reliability: z.number().describe('The chance that it finishes a task that it takes.'),
  ratings: z.object({ finishes: ratingInfo, punctual: ratingInfo, right: ratingInfo }),
  speed: z.number().describe("Against this site's."),
  avoided: z
    .object({ kind: z.string(), reason: z.string(), probeInMs: z.int() })
    .nullable()
    .describe('Why it gets no work but a task now and then.'),
  onProbation: z.boolean().describe('It has yet to finish three of our tasks.'),
  allowance: z.number().describe('How many of our tasks it may hold at once.'),
  credibility: z
    .number()
    .nullable()
    .describe('How much its ratings of others count, from 0 to 1. Null if it has told us none.'),
  failureRates: z.object({ nodePerHour: z.number(), software: z.number(), linkPerHour: z.number() }),
  givenCpuHours: z.number().describe('What we ran for it.'),
  receivedCpuHours: z.number().describe('What it ran for us.'),
  ourTasks: z.int(),
  itsGuests: z.int(),
  bytesSent: z.int().describe('File contents, since this gateway started.'),
  bytesReceived: z.int(),
});
export type PeerInfo = z.output<typeof peerInfo>;

export const invitationRequest = z.strictObject({
  lifetimeMs: z
    .int()
    .min(1)
    .max(366 * 86_400_000),
  invitee: z
    .enum(['site', 'workers'])
    .optional()
    .describe('By default one partner or, where the site has a pool, one worker.'),
});
export type InvitationRequest = z.input<typeof invitationRequest>;

export const invitationInfo = z.object({ token: z.string(), expiresAt: z.iso.datetime() });
export type InvitationInfo = z.output<typeof invitationInfo>;

export const joinRequest = z.strictObject({ token: z.string().max(20_000) });
