import * as z from 'zod';
import { firstProblem } from './codec.ts';
import { type Work, work } from './messages/handoff.ts';

// This schema applies the rules of `work` but skips its protobuf conversions, which are several times slower.
const decodedWork = z.output(work.omit({ inputs: true }));

/** Why a peer would refuse this work as malformed, or undefined if it is valid. The inputs are checked separately. */
export function workProblem(candidate: Work): string | undefined {
  const result = decodedWork.safeParse(candidate);
  return result.success ? undefined : firstProblem(result.error);
}
