// Each job option has its only validator here. Requests, stored jobs, offers and launches embed these groups whole.
// Only api/src/schemas/requests.ts and messages/pool.ts name a few options, to keep the first release's formats.
import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { words } from './messages/fields.ts';
import { permissionBits } from './messages/files.ts';

const durationMs = z
  .int()
  .min(1)
  .max(LIMITS.durationMs, `must be at most ${LIMITS.durationMs / 86_400_000} days`);
const chance = z.number().gt(0).lt(1);

/** It must be safe as a field of /etc/passwd. */
const accountField = z.string().regex(/^[^:\n\0]{1,255}$/);
const accountId = z
  .int()
  .min(0)
  .max(2 ** 32 - 2);

const tracedRun = z.object({
  user: accountField,
  uid: accountId,
  group: accountField,
  gid: accountId,
  home: accountField,
  shell: accountField,
  scriptKey: z.string().max(128).optional(),
});
export type TracedRun = z.output<typeof tracedRun>;

/** The options that a task's host obeys. Each is also a field of `Work` in handoff.proto. */
export const taskOptions = z.object({
  timeLimitMs: durationMs.optional(),
  interactive: z
    .boolean()
    .optional()
    .describe("Its one task reads what is sent to the job's stdin, and goes before its owner's other tasks."),
  umask: permissionBits
    .optional()
    .describe('The file mode creation mask of its tasks. By default octal 022.'),
  commandPrefix: words(z.string(), LIMITS.commandWords, LIMITS.commandBytes)
    .min(1)
    .optional()
    .describe(
      'Words that go before the command, such as a shell that activates an environment and runs the rest.',
    ),
  traced: tracedRun
    .optional()
    .describe(
      'The task is a copy of a waiting Slurm job. It runs only at partners, traced, as this account.',
    ),
});
export type TaskOptions = z.output<typeof taskOptions>;

/**
 * The feature that a host must advertise before it gets a task with this option, since an older host would silently
 * ignore the field. `null` means that a host of the first release is good enough.
 */
export const FEATURE_OF_OPTION = {
  timeLimitMs: null,
  interactive: null,
  umask: null,
  commandPrefix: 'command-prefix',
  traced: 'tracing',
} as const satisfies Record<keyof TaskOptions, string | null>;

/** The options that only a job's origin obeys. They are stored with the job, and never leave the site. */
export const jobPolicy = z.object({
  concurrency: z.int().min(1).optional().describe('The most tasks that may run at once.'),
  deadlineMs: durationMs.optional().describe('When the results are wanted, counted from the submission.'),
  minReliability: chance.optional().describe('Run only where a task survives with at least this chance.'),
  failuresPerHour: z.number().min(0).max(1e6).optional().describe("How often the job's software fails."),
  verify: chance.optional().describe('The chance of being right that each result must have.'),
  retries: z.int().min(0).default(0).describe('How many times a failed task is run again.'),
  atMostOnce: z.boolean().default(false).describe('End a task as lost rather than risk running it twice.'),
  logFiles: z
    .strictObject({ stdout: z.string().optional(), stderr: z.string().optional() })
    .optional()
    .describe(
      "Paths under which a task's logs are also among its outputs. They may hold {job}, {site}, {index} and {index:WIDTH}.",
    ),
});
export type JobPolicy = z.output<typeof jobPolicy>;
