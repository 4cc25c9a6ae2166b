import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { count, detail, name, oneof, uint64 } from './fields.ts';
import { attemptId, attemptKey, fileSet } from './files.ts';
import { features, nodeClass } from './gossip.ts';
import { needs, outcome, work } from './handoff.ts';

const text = z.string().refine((word) => !word.includes('\0'), 'must not hold a zero byte');

const poolRules = z.object({
  tags: z.array(z.object({ name, paths: z.array(text), setup: text, launcher: text })).max(LIMITS.tags),
  network: z.boolean(),
  taskDiskBytes: uint64(),
  taskProcesses: count(2 ** 32 - 1),
});
export type PoolRules = z.output<typeof poolRules>;

// Filling in an index or an item makes these longer than a job's own limits, so only the message bounds them.
const poolTask = z.object({
  key: attemptKey,
  attempt: attemptId,
  owner: name,
  command: z.array(text).min(1),
  env: z.array(text),
  needs,
  timeLimitMs: work.shape.timeLimitMs,
  inputs: z.array(fileSet).max(2),
  outputs: z.array(text).max(LIMITS.outputPatterns),
  interactive: z.boolean(),
  own: z.boolean().optional(),
  exactOutputs: work.shape.exactOutputs,
  umask: work.shape.umask,
  hasSharedInputs: z.boolean().optional(),
});
export type PoolTask = z.output<typeof poolTask>;

export const fromWorker = oneof(
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('hello'), node: nodeClass, sandboxed: z.boolean() }),
    z.object({
      kind: z.literal('availability'),
      paused: detail.optional(),
      tags: needs.shape.tags,
      features,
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
    poolTask.extend({ kind: z.literal('run') }),
    z.object({ kind: z.literal('synced') }),
    z.object({ kind: z.literal(['stop', 'release']), key: attemptKey }),
  ]),
);
export type ToWorker = z.output<typeof toWorker>;
