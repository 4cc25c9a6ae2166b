// The shapes of requests. The gateway applies the federation's own limits on top of these.
import * as z from 'zod';

const whole = z.int().min(0);
const positive = z.int().min(1);
const chance = z.number().gt(0).lt(1);
export const hash = z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 in lower-case hex');

const jobId = z.string().regex(/^\d{1,12}$/, "must be a job's id");

const fileEntry = z.strictObject({
  path: z.string(),
  /** Absent for a directory. */
  content: z.strictObject({ hash, bytes: whole }).optional(),
  executable: z.boolean(),
});
export type FileEntry = z.output<typeof fileEntry>;

const limits = {
  memoryBytes: whole.optional(),
  timeLimitMs: positive.optional(),
};

export const jobRequest = z.strictObject({
  name: z.string().min(1).max(200).optional(),
  command: z.array(z.string()).min(1),
  env: z.array(z.string()).default([]),
  /** Ranges of [first, last, step]. */
  indices: z.array(z.tuple([whole, whole, positive])).default([[0, 0, 1]]),
  concurrency: positive.optional(),
  /** Copies of the command that start together. CPUs, GPUs and memory are those of each. */
  ranks: positive.default(1),
  cpus: positive.default(1),
  gpus: whole.default(0),
  ...limits,
  /** By default that of the gateway's own site. "any" matches all. */
  platform: z.string().optional(),
  tags: z.array(z.string()).default([]),
  deadlineMs: positive.optional(),
  sites: z.array(z.string()).min(1).optional(),
  /** Jobs that must succeed first, and jobs that only have to end. */
  after: z.array(jobId).default([]),
  afterAny: z.array(jobId).default([]),
  /** Its one task reads what is sent to the job's stdin, and goes before its owner's other tasks. */
  interactive: z.boolean().default(false),
  /** Paths under which a task's logs are also among its outputs. They may hold {job}, {site}, {index} and {index:WIDTH}. */
  logFiles: z.strictObject({ stdout: z.string().optional(), stderr: z.string().optional() }).optional(),
  localOnly: z.boolean().default(false),
  objective: z.enum(['time', 'reliability']).default('time'),
  minReliability: chance.optional(),
  /** Of the job's own software. */
  failuresPerHour: z.number().min(0).max(1e6).optional(),
  /** The chance of being right that each result must have. */
  verify: chance.optional(),
  retries: whole.default(0),
  atMostOnce: z.boolean().default(false),
  outputs: z.array(z.string()).default([]),
  inputs: z.array(fileEntry).default([]),
  /** None, or one for each task in the order of the indices. */
  taskInputs: z.array(z.strictObject({ item: z.string().optional(), files: z.array(fileEntry) })).default([]),
});
export type JobRequest = z.input<typeof jobRequest>;
export type ParsedJobRequest = z.output<typeof jobRequest>;

export const modularRequest = z.strictObject({
  name: z.string().min(1).max(200),
  /** For reliability, all of it goes to one site. */
  objective: z.enum(['time', 'reliability']).default('time'),
  modules: z.array(
    z.strictObject({
      name: z.string().max(200),
      /** Modules that must succeed first, and whose outputs are among its inputs. */
      after: z.array(z.string().max(200)).default([]),
      /** The same, but each task gets only the outputs of the task with its own index. */
      pairedWith: z.array(z.string().max(200)).default([]),
      job: jobRequest.omit({ name: true, objective: true, interactive: true, logFiles: true }),
    }),
  ),
});
export type ModularRequest = z.input<typeof modularRequest>;
export type ParsedModularRequest = z.output<typeof modularRequest>;

export const rerunRequest = z.strictObject(limits);
export type RerunRequest = z.input<typeof rerunRequest>;

export const missingRequest = z.strictObject({
  blobs: z.array(z.strictObject({ hash, bytes: whole })).max(10_000),
});
export const stdinRequest = z.strictObject({
  offset: whole,
  base64: z.base64().max(2 ** 21),
  close: z.boolean(),
});

const number = z.coerce.number<string | number>().int().min(0);
export const jobsQuery = z.object({
  limit: number.min(1).max(10_000).default(50),
  before: number.optional(),
});
export const jobQuery = z.object({ waitMs: number.max(60_000).default(0) });
export const pageQuery = z.object({
  from: number.default(0),
  limit: number.min(1).max(10_000).default(1000),
});
export const logQuery = z.object({ offset: number.default(0), attempt: number.optional() });
export const taskParams = z.object({ index: number });
export const logParams = z.object({ stream: z.enum(['stdout', 'stderr']) });
export const hashParams = z.object({ hash });
export const nameParams = z.object({ name: z.string() });
