import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { wireTag } from '../tags.ts';
import { count, detail, name, oneof, uint64 } from './fields.ts';
import { attemptId, attemptKey, fileSet } from './files.ts';
import { features, nodeClass, systemIdentity } from './gossip.ts';
import { needs, outcome, type Work, work } from './handoff.ts';

const text = z.string().refine((word) => !word.includes('\0'), 'must not hold a zero byte');

const poolRules = z.object({
  tags: z
    .array(z.object({ name: wireTag, paths: z.array(text), setup: text, launcher: text }))
    .max(LIMITS.tags),
  network: z.boolean(),
  taskDiskBytes: uint64(),
  taskProcesses: count(2 ** 32 - 1),
});
export type PoolRules = z.output<typeof poolRules>;

// Filling in an index or an item makes the texts longer than a job's own limits, so only the message bounds them.
const directFields = z.object({
  kind: z.literal('run'),
  key: attemptKey,
  attempt: attemptId,
  owner: name,
  command: z.array(text).min(1),
  env: z.array(text),
  needs,
  timeLimitMs: work.shape.timeLimitMs,
  inputs: z.array(fileSet).max(2),
  outputs: z.array(text).max(LIMITS.outputPatterns),
  interactive: z.boolean().optional(),
  own: z.boolean().optional(),
  hasSharedInputs: z.boolean().optional(),
});

/** The fields of `Work` that the PoolTask message lacks are sent in its `options`. */
const optionFields = z.object<Record<string, z.ZodType>>(
  Object.fromEntries(Object.entries(work.shape).filter(([key]) => !(key in directFields.shape))),
);

/** A worker gets an attempt's whole `Work`, with {index} and the file of --each already filled in. */
export type PoolTask = Omit<Work, 'inputs'> & Omit<z.output<typeof directFields>, 'kind'>;

const run = z.codec(
  directFields.extend({ options: optionFields.optional() }),
  z.custom<PoolTask & { kind: 'run' }>(),
  {
    decode: ({ options, ...task }) => ({ ...options, ...task }),
    encode: (task) => {
      const isSet = (key: string): boolean => task[key as keyof PoolTask] !== undefined;
      // The task is copied whole to both levels, since each validator drops the fields that it does not know.
      return { ...task, options: Object.keys(optionFields.shape).some(isSet) ? { ...task } : undefined };
    },
  },
);

export const fromWorker = oneof(
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('hello'), node: nodeClass, sandboxed: z.boolean() }),
    z.object({
      kind: z.literal('availability'),
      paused: detail.optional(),
      tags: needs.shape.tags,
      features,
      ...systemIdentity.shape,
    }),
    z.object({ kind: z.literal(['started', 'returned']), key: attemptKey }),
    z.object({ kind: z.literal('ended'), key: attemptKey, outcome }),
  ]),
);
export type FromWorker = z.output<typeof fromWorker>;

export const toWorker = oneof(
  z.discriminatedUnion('kind', [
    poolRules.extend({ kind: z.literal('welcome') }),
    z.object({ kind: z.literal(['refused', 'suspended']), reason: detail }),
    run,
    z.object({ kind: z.literal('synced') }),
    z.object({ kind: z.literal(['stop', 'release']), key: attemptKey }),
  ]),
);
export type ToWorker = z.output<typeof toWorker>;
