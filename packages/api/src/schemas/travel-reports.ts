import * as z from 'zod';
import { REPORTS_PER_REQUEST } from '../constants.ts';
import { jobsQuery } from './requests.ts';

/** Slurm's own limit on MaxArraySize. */
const MAX_TASK_INDEX = 4_000_000;
const YEAR_MS = 365 * 86_400_000;

/** Longer text is cut and not refused, since one odd name must not cost a batch of reports. */
const textOf = (maxChars: number): z.ZodType<string, string> =>
  z.string().overwrite((text) => text.slice(0, maxChars));

const slurmId = z.string().regex(/^\d{1,10}$/, 'must be the id of a Slurm job, with no task');
const taskIndex = z.int().min(0).max(MAX_TASK_INDEX);
const taskRange = z.tuple([taskIndex, taskIndex]).describe('The first and the last task.');
const travelState = z.enum(['waiting', 'copying', 'delivering', 'travelled', 'home', 'cancelled']);
export type TravelState = z.output<typeof travelState>;

const reason = z.object({ kind: z.string().max(64), subject: textOf(1_000).optional() });
const isLowerBound = z
  .boolean()
  .optional()
  .describe('Slurm had planned no start, so more may have been saved.');
const sentTree = z.object({ path: textOf(1_000), files: z.int().min(0), bytes: z.int().min(0) });

const travelReport = z
  .object({
    slurmId,
    tasks: z
      .array(taskRange.refine(([first, last]) => first <= last, 'must not end before it begins'))
      .min(1)
      .max(1_000)
      .optional()
      .describe('Absent for a job that is no array. A report with copies is of one task.'),
    name: textOf(200),
    submittedAt: z
      .int()
      .min(0)
      .max(10 ** 14)
      .describe('Milliseconds since 1970. It tells jobs of one id apart.'),
    state: travelState,
    reason: reason.optional(),
    copies: z
      .array(
        z.object({
          job: z.string().regex(/^\d{1,12}$/, "must be a job's id"),
          fate: z
            .discriminatedUnion('kind', [
              z.object({ kind: z.literal('delivered') }),
              z.object({ kind: z.literal('dropped'), reason }),
            ])
            .optional(),
          sent: z.array(sentTree).max(1_000),
        }),
      )
      .max(100),
    savedMs: z
      .number()
      .min(0)
      .overwrite((ms) => Math.round(Math.min(ms, YEAR_MS)))
      .optional(),
    isLowerBound,
  })
  .meta({ id: 'TravelReport' });
export type TravelReport = z.output<typeof travelReport>;

export const travelReportsRequest = z.object({ reports: z.array(travelReport).max(REPORTS_PER_REQUEST) });

const wordedReason = z
  .object({
    kind: z.string(),
    subject: z
      .string()
      .optional()
      .describe("The path, option or address that it concerns. It may be a host's text."),
    text: z.string(),
    cure: z.string().optional(),
  })
  .meta({ id: 'HomeReason' });

export const slurmExplanation = z
  .object({
    slurmId: z.string(),
    name: z.string(),
    owner: z.string().optional().describe("Absent when the command answers from the user's own files."),
    parts: z
      .array(
        z.object({
          tasks: z.array(taskRange).optional().describe('Absent for a job that is no array.'),
          state: travelState,
          reason: wordedReason
            .optional()
            .describe('Why it stayed at home, or why no copy of it runs just now.'),
          savedMs: z.number().optional().describe('The sum over its tasks.'),
          isLowerBound,
          copies: z.array(
            z.object({
              job: z.string(),
              task: z.int().optional(),
              site: z.string().nullable().describe('Null if no partner is known to have received its files.'),
              alsoSentTo: z
                .array(z.string())
                .optional()
                .describe('Other partners that could read its files.'),
              fate: z.enum(['open', 'delivered', 'dropped']),
              reason: wordedReason.optional().describe('Why it was dropped.'),
              sent: z.array(sentTree),
            }),
          ),
        }),
      )
      .describe('One for each group of tasks that have fared alike.'),
  })
  .meta({ id: 'SlurmExplanation' });
export type SlurmExplanation = z.output<typeof slurmExplanation>;

export const slurmJobInfo = z
  .object({
    slurmId: z.string(),
    name: z.string(),
    owner: z.string(),
    submittedAt: z.iso.datetime(),
    isArray: z.boolean(),
    counts: z.partialRecord(travelState, z.int()).describe('Its tasks by their state.'),
    sites: z.array(z.string()).describe('Where its delivered copies ran.'),
    savedMs: z.number().optional(),
    reason: wordedReason.optional().describe('What holds most of those tasks that have not travelled.'),
  })
  .meta({ id: 'SlurmJobInfo' });
export type SlurmJobInfo = z.output<typeof slurmJobInfo>;

export const travelSummary = z
  .object({
    user: z.string().nullable().describe('Null if it covers all users.'),
    days: z.int(),
    jobs: z.int().describe('Jobs and tasks of arrays that have travelled or stayed at home.'),
    waited: z.int().describe('Those of them that Slurm did not start at once.'),
    travelled: z.int(),
    share: z.number().nullable(),
    shareOfWaited: z.number().nullable(),
    reasons: z
      .array(wordedReason.extend({ jobs: z.int() }))
      .describe('The commonest comes first. Each has the subject of one recent job.'),
    savedMs: z.number(),
    deliveredCopies: z.int(),
    deliveredCpuMs: z.number(),
    droppedCopies: z.int(),
    droppedCpuMs: z.number(),
  })
  .meta({ id: 'TravelSummary' });
export type TravelSummary = z.output<typeof travelSummary>;

export const userQuery = jobsQuery.pick({ user: true });
export const slurmJobsQuery = jobsQuery.pick({ user: true, limit: true });
export const slurmJobParams = z.object({ slurmId });
export const slurmJobQuery = userQuery.extend({ task: z.coerce.number().int().min(0).optional() });
