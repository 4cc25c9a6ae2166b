import { firstProblem } from './codec.ts';
import { LIMITS } from './limits.ts';
import { count } from './messages/fields.ts';
import { type Work, work } from './messages/handoff.ts';

// The wire's own rules, less its conversions, which would make a check several times slower.
const decodedWork = work.omit({ inputs: true }).extend({
  needs: work.shape.needs.extend({ memoryBytes: count(Number.MAX_SAFE_INTEGER) }),
  timeLimitMs: count(LIMITS.durationMs, 1).optional(),
});

/** Why a peer would refuse this work as malformed, or undefined if none would. Its inputs are checked apart. */
export function workProblem(candidate: Work): string | undefined {
  const result = decodedWork.safeParse(candidate);
  return result.success ? undefined : firstProblem(result.error);
}
