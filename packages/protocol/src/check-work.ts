import * as z from 'zod';
import { firstProblem } from './codec.ts';
import { type Work, work } from './messages/handoff.ts';
import { hasImage } from './paths.ts';

// This schema applies the rules of `work` but skips its protobuf conversions, which are several times slower.
const decodedWork = z.output(work.omit({ inputs: true }));

/** Why a peer would refuse this work as malformed, or undefined if it is valid. The inputs are checked separately. */
export function workProblem(candidate: Work, hasOwnInputs = false): string | undefined {
  const result = decodedWork.safeParse(candidate);
  return result.success ? tracingProblem(candidate, hasOwnInputs) : firstProblem(result.error);
}

/** Why a task cannot be run, though each of its fields is valid. */
export function tracingProblem(candidate: Work, hasOwnInputs: boolean): string | undefined {
  const { traced, mounts = [], inputs, outputs, needs, interactive } = candidate;
  const writable = mounts.filter((mount) => mount.writable);
  if (!traced) return writable.length > 0 ? 'only a traced task may have a writable mount' : undefined;
  if (hasImage(writable)) return 'an image cannot be writable';
  return inputs || hasOwnInputs || outputs.length > 0 || (needs.ranks ?? 1) > 1 || interactive
    ? 'a traced task cannot have inputs, output patterns, ranks or stdin'
    : undefined;
}
