// What Slurm's states and reasons mean for a task.
import { formatDuration } from '@intertie/common';
import { bareOutcome, type Launch } from '@intertie/core';
import type { Cause, Outcome } from '@intertie/protocol';
import { endingOf, hadSucceededAtStop } from '../../attempt/ending.ts';
import type { AttemptDir } from '../../spool/attempt-dir.ts';

/** Every state that a job ends in, with its cause where the task left no exit code of its own. */
const END_STATES: Record<string, [Cause, string]> = {
  COMPLETED: ['vanished', 'its Slurm job ended with no exit code'],
  FAILED: ['vanished', 'its Slurm job failed with no exit code'],
  CANCELLED: ['vanished', 'its Slurm job was cancelled at the site'],
  TIMEOUT: ['time-limit', "it reached the limit of Slurm's partition or QOS"],
  DEADLINE: ['time-limit', "it reached its Slurm job's deadline"],
  OUT_OF_MEMORY: ['memory-limit', 'Slurm ended it'],
  PREEMPTED: ['evicted', 'Slurm preempted it'],
  NODE_FAIL: ['vanished', 'its node failed'],
  BOOT_FAIL: ['vanished', 'its node did not boot'],
  REVOKED: ['vanished', 'its Slurm job was revoked'],
  SPECIAL_EXIT: ['vanished', 'its Slurm job was requeued and held'],
  REQUEUE_HOLD: ['vanished', 'its Slurm job was requeued and held'],
};
const UNLISTED: [Cause, string] = ['vanished', 'Slurm no longer lists its job'];
/** The timer and the record of the start are a moment apart. */
const TIMER_TOLERANCE_MS = 50;

export function hasEnded(state: string): boolean {
  return Object.hasOwn(END_STATES, state);
}

/** A job that waits for this reason would wait for ever. */
export function isHopeless(reason: string): boolean {
  return /^(Partition(Config|TimeLimit|NodeLimit)|BadConstraints|Invalid(Account|QOS)|(Account|QOS)NotAllowed|(QOS|Assoc)(Max\w+Per(Job|Node)|Min)\w*|launch failed.*)$/.test(
    reason,
  );
}

/** It waits for a partition or for nodes that are out of service, or reserved. */
export function isOutOfService(reason: string): boolean {
  return /^(Partition(Down|Inactive)|ReqNodeNotAvail|NodeDown|FrontEndDown|Reservation)/.test(reason);
}

/** In a job's reason or sbatch's complaint: it asks for more time than it may. */
export function isTooLong(reason: string): boolean {
  return /PartitionTimeLimit|MaxWallDuration|Requested time limit/.test(reason);
}

/** It waits because its account or QOS has all that it may, whatever is idle. */
export function isAtQuota(reason: string): boolean {
  return /^(QOS|Assoc|Max\w+PerAcc)/.test(reason);
}

/** It waits for nodes, and will take the next that suit it. */
export function wantsNodes(reason: string): boolean {
  return /^(None|Resources|Priority|Nodes required)/.test(reason);
}

/** How the task ended, if its own records settle that. A signal may be Slurm's doing, so it does not. */
export function ownEnding(launch: Launch, dir: AttemptDir): Outcome | undefined {
  const { timeLimitMs = Number.POSITIVE_INFINITY } = launch;
  const ending = endingOf(launch, dir);
  const { cause, runtimeMs } = ending;
  // A task that handles SIGTERM may exit with any code.
  const isOverLimit = runtimeMs + (cause === 'signal' ? TIMER_TOLERANCE_MS : 0) >= timeLimitMs;
  if (isOverLimit && !dir.stopped() && !hadSucceededAtStop(dir))
    return { ...bareOutcome('time-limit', `the limit is ${formatDuration(timeLimitMs)}`), runtimeMs };
  return cause === 'signal' || !dir.exit() ? undefined : ending;
}

/** For a task whose job ended in `state` before the task began. */
export function unstartedEnding(state: string): Outcome {
  const ending = END_STATES[state];
  if (ending && !['COMPLETED', 'FAILED', 'TIMEOUT'].includes(state)) return bareOutcome(...ending);
  return bareOutcome(
    'setup-failed',
    `its Slurm job ended as ${state} before it began. Can the nodes see the spool?`,
  );
}

/** For a task that started, once its job has ended in `state` or is listed no more. `jobMs` is how long Slurm says that ran. */
export function finalEnding(launch: Launch, dir: AttemptDir, state: string | undefined, jobMs = 0): Outcome {
  const own = endingOf(launch, dir);
  // Slurm ends the wrapper with the task, which then records no time.
  const recorded = { ...own, runtimeMs: own.runtimeMs || Math.max(0, jobMs - dir.heldMs()) };
  if (dir.stopped()) return recorded;
  const signalWasItsOwn = dir.exit() && (state === undefined || state === 'FAILED' || state === 'COMPLETED');
  const [cause, detail] = (state && END_STATES[state]) || UNLISTED;
  const bySlurm = { ...bareOutcome(cause, detail), runtimeMs: recorded.runtimeMs };
  // A node that lost power may have written the exit code out, and not the outputs.
  if (state === 'NODE_FAIL') return bySlurm;
  return ownEnding(launch, dir) ?? (signalWasItsOwn ? recorded : bySlurm);
}
