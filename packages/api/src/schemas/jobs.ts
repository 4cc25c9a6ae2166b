import * as z from 'zod';
import { JOB_STATES } from '../constants.ts';
import { prospectInfo, siteChoiceInfo, waitInfo } from './estimates.ts';
import { taskState } from './tasks.ts';

const plainJob = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.string(),
  state: z.enum(JOB_STATES),
  command: z.array(z.string()).describe('Empty for a modular job.'),
  mounts: z
    .array(
      z.object({
        path: z.string(),
        label: z.string().describe('What it is. That of an image includes its digest.'),
        bytes: z.int(),
        hash: z.string().describe('The SHA-256 of its manifest.'),
      }),
    )
    .optional()
    .describe('The image, environments and paths that it carries. Absent if there are none.'),
  interactive: z.boolean(),
  verified: z.boolean().describe('Whether a result counts only once sites agree on it.'),
  submittedAt: z.iso.datetime(),
  finishedAt: z.iso.datetime().nullable(),
  awaits: z.array(z.string()).describe('The jobs that it still waits for.'),
  prospect: prospectInfo
    .nullable()
    .describe(
      'When it will end. Null in listings and events, once it has ended, and while that cannot be said. Null too in the reply to a submission with no deadline, behind more than 1,000 open jobs.',
    ),
  waits: z
    .array(waitInfo)
    .optional()
    .describe('Its waiting tasks, by reason. Absent where no estimate is attempted, and once it has ended.'),
  total: z.int(),
  counts: z.record(taskState, z.int()),
  sites: z.record(z.string(), z.int()).describe('Ended tasks, by the site where they last ran.'),
  causes: z.array(z.object({ cause: z.string(), tasks: z.int(), advice: z.string() })),
  partOf: z.string().optional().describe('Only for a module: the id of its modular job.'),
});

const moduleInfo = plainJob
  .extend({ after: z.array(z.string()).describe('The modules of the same job that it comes after.') })
  .meta({
    id: 'ModuleInfo',
    description: "A module is a job too, with an id of its own and the module's name.",
  });
export type ModuleInfo = z.output<typeof moduleInfo>;

export const jobInfo = plainJob
  .extend({
    modules: z
      .array(moduleInfo)
      .optional()
      .describe(
        'Only for a modular job, whose counts are the sums of its modules. They are listed in dependency order.',
      ),
    siteChoice: siteChoiceInfo
      .optional()
      .describe('Only for a modular job under the reliability objective. It runs at the first candidate.'),
  })
  .meta({ id: 'JobInfo' });
export type JobInfo = z.output<typeof jobInfo>;

export const submittedInfo = jobInfo.extend({
  recipients: z.array(z.string()).describe("The partners that may receive the job's files."),
  laterRecipients: z.boolean().describe('Whether partners that join later may too.'),
});
export type SubmittedInfo = z.output<typeof submittedInfo>;
