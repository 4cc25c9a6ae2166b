import { nameSchema as siteName } from '@intertie/protocol';
import * as z from 'zod';
import { nodeClassInfo } from './site.ts';

const counts = z.object({ successes: z.number(), failures: z.number() });

const ratingInfo = z.object({
  chance: z.number(),
  firstHand: counts.describe('What this site has seen. The counts decay with time.'),
  hearsay: counts.describe('What others report, at the weight that they are given.'),
});
export type RatingInfo = z.output<typeof ratingInfo>;

const termsInfo = z.object({
  accepts: z.boolean(),
  maxCpus: z.int().nullable(),
  maxTimeMs: z.int().nullable(),
  maxInputBytes: z.int().nullable(),
});
export type TermsInfo = z.output<typeof termsInfo>;

export const peerInfo = z.object({
  name: z.string(),
  peerId: z.string(),
  connected: z.boolean(),
  standby: z.boolean().describe('It is not connected only because links are limited.'),
  problem: z.string().nullable().describe('Why it could not be reached, the last time that we tried.'),
  addresses: z.array(z.string()).describe('None if it only dials out.'),
  relay: z.string().nullable().describe('The member through which it is reached.'),
  suspended: z
    .boolean()
    .describe('We do no work with it since a restore or a roll-back, until an admin confirms it.'),
  suspendsUs: z.boolean().describe('It has suspended this site in the same way.'),
  draining: z.boolean(),
  diskFull: z.boolean().describe('It is draining because its disk has too little room for guests.'),
  itsTerms: termsInfo.nullable().describe('What it will run for us. Null until it has said.'),
  ourTerms: termsInfo.describe('What we will run for it.'),
  cpus: z.int().nullable().describe('Null until its first advert.'),
  idleCpus: z.int().nullable().describe('The idle CPUs that it offers to guests. None while it drains.'),
  busyCpus: z.int().nullable().describe("In use, for anybody's work. Null unless it has said."),
  takesGuests: z.boolean().nullable(),
  takesCopies: z.boolean().optional().describe('It can run traced copies of Slurm jobs, and is willing to.'),
  nodeClasses: z.array(nodeClassInfo),
  tags: z.array(z.string()),
  outOfDate: z
    .boolean()
    .describe('It runs an older Intertie, and gets no task that requires what it `lacks`.'),
  lacks: z.array(z.string()).describe('The features of this gateway that it does not advertise.'),
  reliability: z.number().describe('The chance that it finishes a task that it takes.'),
  ratings: z.object({ finishes: ratingInfo, punctual: ratingInfo, right: ratingInfo }),
  speed: z.number().describe("The peer's speed relative to this site's."),
  avoided: z
    .object({ kind: z.string(), reason: z.string(), probeInMs: z.int() })
    .nullable()
    .describe('Why the peer gets only an occasional task, as a probe.'),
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
  bytesSent: z
    .int()
    .describe('File contents as they crossed, compressed or not, since this gateway started.'),
  bytesReceived: z.int(),
});
export type PeerInfo = z.output<typeof peerInfo>;

export const MAX_INVITATION_MS = 366 * 86_400_000;

export const invitationRequest = z.strictObject({
  lifetimeMs: z.int().min(1).max(MAX_INVITATION_MS),
  invitee: z
    .enum(['site', 'workers'])
    .optional()
    .describe('By default one partner or, where the site has a pool, one worker.'),
  name: siteName
    .optional()
    .describe('What the partner will be called here. By default, what it calls itself.'),
});
export type InvitationRequest = z.input<typeof invitationRequest>;

export const invitationInfo = z.object({ token: z.string(), expiresAt: z.iso.datetime() });
export type InvitationInfo = z.output<typeof invitationInfo>;

export const joinRequest = z.strictObject({ token: z.string().max(20_000), name: siteName.optional() });

export const revocationInfo = z.object({ revoked: z.int() });
export type RevocationInfo = z.output<typeof revocationInfo>;

export const outsiderInfo = z.object({
  name: z.string().describe('What it would be called as a member.'),
  peerId: z.string(),
  state: z.enum(['pending', 'removed']),
  addresses: z.array(z.string()),
  introducedBy: z.string().nullable(),
});
export type OutsiderInfo = z.output<typeof outsiderInfo>;

export const peerParams = z.object({ peer: z.string().max(100).describe("A site's name or its peer id.") });

export const approvalRequest = z.strictObject({ name: siteName.optional() });
export const renameRequest = z.strictObject({ name: siteName });

export const memberInfo = z.object({ name: z.string(), peerId: z.string() });
export type MemberInfo = z.output<typeof memberInfo>;

export const peerRemovalInfo = memberInfo.extend({
  strandedJobs: z.array(z.string()).describe('Open jobs that no remaining site could run.'),
});
export type PeerRemovalInfo = z.output<typeof peerRemovalInfo>;
