import * as z from 'zod';
import { firstProblem } from './codec.ts';
import { type Work, work } from './messages/handoff.ts';

/** Why a peer would refuse this work as malformed, or undefined if none would. */
export function workProblem(candidate: Work): string | undefined {
  const result = z.safeEncode(work, candidate);
  return result.success ? undefined : firstProblem(result.error);
}
