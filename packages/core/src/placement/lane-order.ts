import type { Lane } from '../jobs/open-job.ts';

/** A lane that can no longer meet its deadline counts as this many times longer. */
const LATE_FACTOR = 30;

/**
 * Short tasks gain the most from a gap, and give it back soonest. Before them all come interactive
 * tasks, and tasks that are being run again, since ratings wait for those.
 */
export function inPlacingOrder(lanes: Lane[], wallMs: number): Lane[] {
  const rank = ({ job: { record }, avoid, runtimeMs }: Lane): number => {
    if (record.work.interactive || avoid.length > 0) return 0;
    const isLate = record.deadlineMs !== undefined && wallMs > record.submittedAt + record.deadlineMs;
    return isLate ? LATE_FACTOR * runtimeMs : runtimeMs;
  };
  return lanes.sort((a, b) => rank(a) - rank(b));
}
