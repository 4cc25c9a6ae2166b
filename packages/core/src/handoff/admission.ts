import { type DeclineReason, LIMITS, type OfferedTask, type Profile, type Work } from '@intertie/protocol';
import { cargoBytes, inputsOf } from '../jobs/launch.ts';
import { mismatch } from '../placement/match.ts';
import type { Visitor } from './guest-book.ts';

/** The host's own rules. Whether there is room just now is for its back end to say. */
export function reasonToDecline(
  profile: Profile,
  visitor: Visitor,
  work: Work,
  task: OfferedTask,
): DeclineReason | undefined {
  if (!profile.takesGuests) return 'no-guests';
  const { cpus, gpus, ranks = 1 } = work.needs;
  if (cpus % ranks !== 0 || gpus % ranks !== 0 || mismatch(profile, work.needs)) return 'unfit';
  const spoolBytes = visitor.uncollectedBytes + cargoBytes(inputsOf(work, task));
  if (spoolBytes > profile.maxInputBytes || visitor.guests.size >= LIMITS.guestsPerOrigin)
    return 'over-quota';
  return undefined;
}
