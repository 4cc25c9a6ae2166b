import * as z from 'zod';
import * as wire from '../gen/intertie/v1/trace_pb.ts';
import { LIMITS } from '../limits.ts';
import { absolutePath, detail, enumByName, uint64 } from './fields.ts';
import { entryFields } from './files.ts';

/** The names of a traced task's outputs. */
export const TRACE_OUTPUTS = { trace: 'trace', filesDir: 'files' };

const access = z.object({
  kind: enumByName<typeof wire.AccessKind>(wire.AccessKindSchema),
  path: absolutePath,
  followsLink: z.boolean(),
  byRename: z.boolean().optional(),
});
export type Access = z.output<typeof access>;

const sideEffect = z.object({
  kind: enumByName<typeof wire.SideEffectKind>(wire.SideEffectKindSchema),
  subject: detail,
});
export type SideEffect = z.output<typeof sideEffect>;

export const trace = z.object({
  accesses: z.array(access).max(LIMITS.accessesPerTrace),
  written: z.array(entryFields).max(LIMITS.filesPerSet),
  removed: z.array(absolutePath).max(LIMITS.filesPerSet),
  sideEffects: z.array(sideEffect).max(LIMITS.sideEffectsPerTrace),
  startedUs: uint64(),
  endedUs: uint64(),
  incomplete: z.boolean(),
});
export type Trace = z.output<typeof trace>;
