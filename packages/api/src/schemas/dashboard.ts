import * as z from 'zod';

export const signInCodeInfo = z.object({
  code: z.string().describe('Can be exchanged once for a session.'),
  expiresAt: z.iso.datetime(),
  secureUrl: z
    .string()
    .optional()
    .describe("Under TLS, the gateway's address by the name in its certificate."),
});
export type SignInCodeInfo = z.output<typeof signInCodeInfo>;

export const sessionRequest = z.strictObject({ code: z.string().max(100) });

export const sessionInfo = z.object({
  secret: z.string().describe('Sent as `Authorization: Session SECRET`. It can only read.'),
  expiresAt: z.iso.datetime(),
});
export type SessionInfo = z.output<typeof sessionInfo>;

const loadSpan = z.enum(['10m', '1h', '24h']);
export type LoadSpan = z.output<typeof loadSpan>;

export const loadQuery = z.object({ span: loadSpan.default('10m') });

const loadSample = z.object({
  at: z.iso.datetime(),
  cpus: z.number(),
  ownCpus: z.number().describe('Used by our tasks at home.'),
  guestCpus: z.number(),
  otherCpus: z.number().describe("Used by jobs that were given straight to the site's batch system."),
  borrowedCpus: z.number().describe('Used by our tasks at peers.'),
  runningTasks: z.number().describe('Our tasks that run at any site.'),
  runningGuests: z.number(),
  waitingTasks: z.number(),
});
export type LoadSample = z.output<typeof loadSample>;

export const loadInfo = z.object({
  now: loadSample,
  samples: z.array(loadSample).describe('Oldest first. Each is the mean since the one before.'),
});
export type LoadInfo = z.output<typeof loadInfo>;

export const usageTotals = z.object({
  since: z.iso.date().nullable().describe('The first day that usage has a record of, in UTC.'),
  peers: z.array(
    z.object({
      peerId: z.string(),
      name: z.string().describe("The peer's name when the work ran."),
      givenCpuHours: z.number(),
      receivedCpuHours: z.number(),
    }),
  ),
});
export type UsageTotals = z.output<typeof usageTotals>;

export const predictionInfo = z.object({
  job: z.string(),
  index: z.int(),
  site: z.string(),
  predictedMs: z.number().describe('The runtime that was expected when the task was placed.'),
  actualMs: z.number(),
  basis: z.string().describe('What the prediction rested on.'),
});
export type PredictionInfo = z.output<typeof predictionInfo>;

export const taskSearchQuery = z.object({
  state: z.enum(['running', 'failed']).describe('Lost tasks count as failed.'),
  from: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
});
export type TaskSearch = z.output<typeof taskSearchQuery>;
