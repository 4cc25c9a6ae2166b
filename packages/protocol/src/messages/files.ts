import * as z from 'zod';
import { type LogStream, LogStreamSchema } from '../gen/intertie/v1/files_pb.ts';
import { LIMITS } from '../limits.ts';
import { manifestProblem, treeProblem } from '../manifest-rules.ts';
import { mountPathProblem } from '../paths.ts';
import { bytes, count, detail, enumByName, hex256, oneof, relativePath, uint64 } from './fields.ts';

export const attemptId = z.object({
  job: uint64(),
  task: count(LIMITS.taskIndex),
  epoch: count(2 ** 32 - 1),
  serial: uint64(),
});
export type AttemptId = z.output<typeof attemptId>;

export const blob = z.object({ hash: hex256, bytes: uint64(LIMITS.fileSetBytes) });
export type Blob = z.output<typeof blob>;

export const fileSet = z.object({
  manifest: z.object({ hash: hex256, bytes: uint64(LIMITS.manifestBytes) }),
  bytes: uint64(LIMITS.fileSetBytes),
  contentHash: hex256.optional(),
});
export type FileSet = z.output<typeof fileSet>;

export const permissionBits = count(0o777);

export const entryFields = z.object({
  path: relativePath,
  content: blob.optional(),
  executable: z.boolean(),
  mode: permissionBits.optional(),
  mtimeUs: uint64().optional(),
  link: z.string().optional(),
  hardLink: z.string().optional(),
  unsentBytes: uint64(LIMITS.fileSetBytes).optional(),
  unlisted: z.boolean().optional(),
});
export type ManifestEntry = z.output<typeof entryFields>;

function manifestOf(
  maxEntries: number,
  problemOf: (entries: ManifestEntry[]) => string | undefined,
): z.ZodType<{ entries: ManifestEntry[] }> {
  const entries = z
    .array(entryFields)
    .max(maxEntries)
    .superRefine((all, context) => {
      const problem = problemOf(all);
      if (problem) context.addIssue(problem);
    });
  return z.object({ entries });
}

/** The manifest of a task's inputs or outputs. */
export const manifest = manifestOf(LIMITS.filesPerSet, manifestProblem);

/** The manifest of a mounted tree. */
export const treeManifest = manifestOf(LIMITS.filesPerTree, treeProblem);

/** Some of a manifest's entries, which are not yet checked against the others. */
export const manifestPart = z.object({ entries: z.array(entryFields) });

const mount = z.object({
  path: z.string().superRefine((path, context) => {
    const problem = mountPathProblem(path);
    if (problem) context.addIssue(`${JSON.stringify(path.slice(0, 200))} ${problem}`);
  }),
  tree: fileSet,
  writable: z.boolean().optional(),
});
export type Mount = z.output<typeof mount>;

export const mounts = z
  .array(mount)
  .max(LIMITS.mounts)
  .refine((all) => new Set(all.map(({ path }) => path)).size === all.length, 'must have different paths');

/** A key identifies an attempt among all those that one site holds, and is safe as a file name. */
export const attemptKey = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,127}$/)
  .brand<'AttemptKey'>();
export type AttemptKey = z.output<typeof attemptKey>;

export const fileRequest = oneof(
  z.discriminatedUnion('kind', [
    z.object({
      kind: z.literal('get'),
      key: attemptKey.optional(),
      attempt: attemptId,
      wants: z.array(z.object({ hash: hex256, offset: uint64() })).max(LIMITS.wantsPerRequest),
      acceptsBrotli: z.boolean().optional(),
    }),
    z.object({
      kind: z.literal('tail'),
      key: attemptKey.optional(),
      attempt: attemptId,
      stream: enumByName<typeof LogStream>(LogStreamSchema),
      offset: uint64(),
    }),
  ]),
);
export type FileRequest = z.output<typeof fileRequest>;

const chunk = z.object({ data: bytes, brotli: z.boolean().optional() });
export type Chunk = z.output<typeof chunk>;

export const fileReply = oneof(
  z.discriminatedUnion('kind', [
    chunk.extend({ kind: z.literal('chunk') }),
    z.object({ kind: z.literal('done'), closed: z.boolean().optional() }),
    z.object({ kind: z.literal('refused'), reason: detail }),
  ]),
);
export type FileReply = z.output<typeof fileReply>;
