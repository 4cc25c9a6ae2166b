// These schemas check the shape of requests. The gateway also applies the protocol's limits.
import { abi, cellsSchema, jobPolicy, nameSchema, taskOptions } from '@intertie/protocol';
import * as z from 'zod';
import { BULK, JOB_STATES } from '../constants.ts';

const nonNegativeInt = z.int().min(0);
const positive = z.int().min(1);
const permissionBits = nonNegativeInt.max(0o777);
export const hash = z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 in lower-case hex');

const jobId = z.string().regex(/^\d{1,12}$/, "must be a job's id");

export const blobInfo = z.strictObject({ hash, bytes: nonNegativeInt });
export type BlobInfo = z.output<typeof blobInfo>;

export const fileEntry = z.strictObject({
  path: z.string(),
  content: blobInfo.optional().describe('Absent for a directory and for a link.'),
  executable: z.boolean(),
  mode: permissionBits.optional().describe('The permission bits. They take the place of `executable`.'),
  mtimeUs: nonNegativeInt.optional().describe('When it was last modified, in microseconds since 1970.'),
  link: z.string().optional().describe('What a symbolic link points to: a relative path within the tree.'),
});
export type FileEntry = z.output<typeof fileEntry>;

const treeEntry = fileEntry.extend({
  path: z
    .string()
    .describe('"root" for what tasks see at the mount\'s path, and "root/NAME" for what it holds.'),
  link: z.string().optional().describe('What a symbolic link points to, which may be anywhere.'),
  hardLink: z.string().optional().describe('The path of the entry of which this file is a second name.'),
  unsentBytes: nonNegativeInt
    .optional()
    .describe('Only for a traced job: the size of a file that is shown without its content.'),
  unlisted: z
    .boolean()
    .optional()
    .describe('Only for a traced job: a directory that lacks some of its names.'),
});
export type TreeEntry = z.output<typeof treeEntry>;

export const treeRequest = z.strictObject({ entries: z.array(treeEntry) });
export const treeInfo = z.strictObject({
  manifest: blobInfo,
  bytes: nonNegativeInt.describe('The size of its files.'),
});
export type TreeInfo = z.output<typeof treeInfo>;

const mountRequest = z.strictObject({
  path: z.string().describe('An absolute path. A directory at "/" takes the place of the host\'s system.'),
  tree: treeInfo,
  label: z.string().max(4096).optional().describe("What it is, for the job's status. It stays at this site."),
  writable: z.boolean().optional().describe('Only for a traced job: its task gets a copy of its own.'),
});
export type MountRequest = z.output<typeof mountRequest>;

const pathName = z.string().min(1).max(4096);
const pathNames = z.array(pathName).max(10_000).default([]);

const inputNames = z.strictObject({
  patterns: pathNames.describe('Paths and globs, as of --in. Earlier outputs that match become inputs.'),
  absent: pathNames.describe('Those of the patterns that an earlier job has to write, or this one fails.'),
  each: pathNames.describe('The globs that gave the items. The job fails if a new output matches one.'),
  links: z
    .array(z.tuple([pathName, pathName]))
    .default([])
    .describe('For each input that was read through a symbolic link, its path and that of the file itself.'),
});

// A stored idempotency key has a hash of the parsed request, which must stay the same across an upgrade. So the
// fields keep their order and their defaults, and a new field has no default.
const { timeLimitMs, interactive, ...otherTaskOptions } = taskOptions.shape;
const { concurrency, deadlineMs, logFiles, ...otherPolicies } = jobPolicy.shape;

export const jobRequest = z.strictObject({
  name: z.string().min(1).max(200).optional(),
  command: z.array(z.string()).min(1),
  env: z.array(z.string()).default([]).describe('Each as NAME=VALUE.'),
  indices: z
    .array(z.tuple([nonNegativeInt, nonNegativeInt, positive]))
    .default([[0, 0, 1]])
    .describe('Ranges of [first, last, step].'),
  concurrency,
  ranks: positive
    .default(1)
    .describe('Copies of the command that start together. CPUs, GPUs and memory are those of each.'),
  cpus: positive.default(1),
  gpus: nonNegativeInt.default(0),
  memoryBytes: nonNegativeInt.optional(),
  timeLimitMs,
  platform: z.string().optional().describe('By default that of the gateway\'s own site. "any" matches all.'),
  cpuLevel: abi.shape.cpuLevel.describe('The lowest instruction set level to run on, such as "x86-64-v3".'),
  programs: abi
    .strict()
    .optional()
    .describe(
      "What the job's own programs need, such as glibc-2.34. Partners known to have less are left out.",
    ),
  tags: z.array(z.string()).default([]),
  deadlineMs,
  sites: z.array(z.string()).min(1).optional(),
  after: z.array(jobId).default([]).describe('Jobs that must succeed first.'),
  afterAny: z.array(jobId).default([]).describe('Jobs that only have to end.'),
  fromJobs: z
    .array(jobId)
    .optional()
    .describe('Jobs that must succeed first, and whose outputs are among its inputs.'),
  directory: pathName
    .startsWith('/')
    .optional()
    .describe("The directory of the submission, by which earlier jobs' outputs are matched to inputs."),
  inputNames: inputNames.optional().describe('For a job that comes after others: how its inputs were named.'),
  interactive: interactive.default(false),
  logFiles,
  localOnly: z.boolean().default(false),
  forward: z.boolean().default(false).describe('Opts in to leaving the site, where its rules ask for that.'),
  objective: z.enum(['time', 'reliability']).default('time'),
  ...otherPolicies,
  ...otherTaskOptions,
  outputs: z.array(z.string()).default([]),
  inputs: z.array(fileEntry).default([]),
  taskInputs: z
    .array(
      z.strictObject({
        item: z.string().optional(),
        files: z.array(fileEntry),
        cells: cellsSchema
          .min(1)
          .optional()
          .describe(
            'Each stands for {COLUMN} in the command, the variables and the outputs, with no quoting.',
          ),
      }),
    )
    .default([])
    .describe('None, or one for each task in the order of the indices.'),
  system: nameSchema
    .optional()
    .describe('The fingerprint that the system of a node must have. Only with `traced`.'),
  cpuModel: nameSchema.optional().describe('The kind of CPU that a node must have. Only with `traced`.'),
  mounts: z
    .array(mountRequest)
    .optional()
    .describe('Stored trees that the tasks see, read-only unless they are `writable`.'),
});
export type JobRequest = z.input<typeof jobRequest>;
export type ParsedJobRequest = z.output<typeof jobRequest>;

export const modularRequest = z.strictObject({
  name: z.string().min(1).max(200),
  objective: z
    .enum(['time', 'reliability'])
    .default('time')
    .describe('For reliability, all of it goes to one site.'),
  modules: z.array(
    z.strictObject({
      name: z.string().max(200),
      after: z
        .array(z.string().max(200))
        .default([])
        .describe('Modules that must succeed first, and whose outputs are among its inputs.'),
      pairedWith: z
        .array(z.string().max(200))
        .default([])
        .describe('The same, but each task gets only the outputs of the task with its own index.'),
      job: jobRequest.omit({ name: true, objective: true, interactive: true, logFiles: true }),
    }),
  ),
});
export type ModularRequest = z.input<typeof modularRequest>;
export type ParsedModularRequest = z.output<typeof modularRequest>;

export const rerunRequest = jobRequest.pick({ memoryBytes: true, timeLimitMs: true });
export type RerunRequest = z.input<typeof rerunRequest>;

export const missingRequest = z.strictObject({ blobs: z.array(blobInfo).max(10_000) });
export const offsetRequest = blobInfo.pick({ bytes: true });
export const offsetInfo = z.object({ offset: z.int() });
export type OffsetInfo = z.output<typeof offsetInfo>;
export const bulkUpload = z.strictObject({
  blobs: z
    .array(z.strictObject({ hash, base64: z.string().max(4 * Math.ceil(BULK.fileBytes / 3)) }))
    .max(BULK.files),
});
export const bulkDownload = z.strictObject({
  files: z.array(z.strictObject({ index: nonNegativeInt, hash })).max(BULK.files),
});
export const stdinRequest = z.strictObject({
  offset: nonNegativeInt,
  base64: z.base64().max(2 ** 21),
  close: z.boolean(),
});

const number = z.coerce.number<string | number>().int().min(0);
export const jobsQuery = z.object({
  limit: number.min(1).max(10_000).default(50),
  from: number
    .max(10 ** 12 - 1)
    .optional()
    .describe('The id to start at. By default the newest.'),
  state: z.enum(JOB_STATES).optional(),
  user: z
    .string()
    .regex(/^[\w.+-]{1,63}$/, "must be a user's name")
    .optional()
    .describe("Only an admin may name another user. By default an admin gets everyone's."),
});
export type JobsQuery = Partial<z.output<typeof jobsQuery>>;
export const jobQuery = z.object({
  waitMs: number.max(60_000).default(0).describe('How long to wait for the job to end before answering.'),
});
export const pageQuery = z.object({
  from: number.default(0),
  limit: number.min(1).max(10_000).default(1000),
});
export const uploadQuery = z.object({
  offset: number
    .optional()
    .describe('The body is the file from this byte on, and what arrives of it is kept if it is interrupted.'),
});
export const logQuery = z.object({ offset: number.default(0), attempt: number.optional() });

export const jobParams = z.object({ id: z.string() });
export const taskParams = jobParams.extend({ index: number });
export const logParams = taskParams.extend({ stream: z.enum(['stdout', 'stderr']) });
export const outputParams = taskParams.extend({ hash });
export const hashParams = z.object({ hash });
export const nameParams = z.object({ name: z.string() });

export const submitHeaders = z.object({
  'idempotency-key': z
    .string()
    .regex(/^[!-~]{1,200}$/, 'must be 1 to 200 ASCII characters with no spaces, such as a UUID')
    .optional()
    .describe('A repeat of the request with the same key answers with the job that the first one made.'),
});
