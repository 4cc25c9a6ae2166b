import * as z from 'zod';

const name = z.string().min(1).max(200);
const time = z.iso.datetime({ offset: true });
const direction = z
  .enum(['given', 'received', 'local'])
  .describe('This site ran it for a peer, a peer ran it for this site, or it never left.');

const filters = {
  peer: name.optional().describe("A site's name or peer id."),
  user: name.optional().describe("NAME at any site, or NAME@SITE for one site's."),
  direction: direction.optional(),
};

export const auditQuery = z.strictObject({
  ...filters,
  since: time.optional().describe('Only attempts that were under way at this time or later.'),
  until: time.optional().describe('Only attempts that were placed before this time.'),
  job: z.coerce.number().int().min(0).optional().describe("The job's number at its origin."),
  attempt: z
    .string()
    .regex(/^[A-Za-z0-9]{1,64}-\d{1,10}-\d{1,16}$/, 'must be the key of an attempt')
    .optional(),
  from: z.string().max(200).optional().describe('The `next` of the page before.'),
  limit: z.coerce.number().int().min(1).max(10_000).optional().describe('1,000 by default.'),
});
export type AuditQuery = z.output<typeof auditQuery>;

const auditInfo = z.object({
  attempt: z
    .string()
    .describe("The name of its directory in the spool, and the end of its Slurm job's name."),
  direction,
  peer: z.string().describe('The other site, as it was then called, or this one for local work.'),
  peerId: z.string(),
  user: z.string().describe("The user's name at the job's origin."),
  job: z.int(),
  task: z.int(),
  command: z.array(z.string()).describe('Cut after 500 characters, and then ending in "…".'),
  cpus: z.int(),
  gpus: z.int(),
  placedAt: time,
  startedAt: time.nullable(),
  endedAt: time.nullable(),
  cause: z
    .string()
    .nullable()
    .describe(
      'Null while it is under way. `files-sent` and `files-listed` mark a prefetch, which is no attempt.',
    ),
  exitCode: z.int().nullable(),
  cpuSeconds: z.number().describe('What the attempt added to the usage report.'),
});
export type AuditInfo = z.output<typeof auditInfo>;

export const auditPage = z.object({
  items: z.array(auditInfo),
  next: z.string().nullable().describe('Null at the end. A page before that may be short, or empty.'),
});
export type AuditPage = z.output<typeof auditPage>;

export const usageQuery = z.strictObject({
  ...filters,
  since: z.iso.date().optional().describe('The first day, in UTC.'),
  until: z.iso.date().optional().describe('The day after the last.'),
  by: z.enum(['peer', 'user', 'peer,user']).optional().describe('By default, all are summed.'),
  period: z.enum(['day', 'week', 'month', 'year']).optional(),
});
export type UsageQuery = z.output<typeof usageQuery>;

const amount = z.object({ attempts: z.int(), cpuHours: z.number(), gpuHours: z.number() });

export const usageInfo = z.object({
  period: z
    .string()
    .nullable()
    .describe('Such as 2026, 2026-03 or 2026-03-02. A week is named by its Monday.'),
  peer: z.string().nullable(),
  peerId: z.string().nullable(),
  user: z.string().nullable().describe("A peer's user is NAME@SITE."),
  given: amount,
  received: amount,
  local: amount,
});
export type UsageInfo = z.output<typeof usageInfo>;
