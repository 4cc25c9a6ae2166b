// Slurm's states and reasons, translated into those that all batch systems share.
import { entryOf } from '@intertie/common';
import type { BatchJobState, JobEnd, JobReason, SubmitAnswer } from '@intertie/core';

/** Every state that a job ends in. */
const END_STATES: Record<string, [JobEnd['kind'], JobEnd['cause'], string]> = {
  COMPLETED: ['exited', 'vanished', 'its Slurm job ended with no exit code'],
  FAILED: ['exited', 'vanished', 'its Slurm job failed with no exit code'],
  CANCELLED: ['cancelled', 'vanished', 'its Slurm job was cancelled at the site'],
  TIMEOUT: ['timed-out', 'time-limit', "it reached the limit of Slurm's partition or QOS"],
  DEADLINE: ['other', 'time-limit', "it reached its Slurm job's deadline"],
  OUT_OF_MEMORY: ['other', 'memory-limit', 'Slurm ended it'],
  PREEMPTED: ['other', 'evicted', 'Slurm preempted it'],
  NODE_FAIL: ['node-failed', 'vanished', 'its node failed'],
  BOOT_FAIL: ['other', 'vanished', 'its node did not boot'],
  REVOKED: ['other', 'vanished', 'its Slurm job was revoked'],
  SPECIAL_EXIT: ['other', 'vanished', 'its Slurm job was requeued and held'],
  REQUEUE_HOLD: ['other', 'vanished', 'its Slurm job was requeued and held'],
};

/** This matches a waiting job's reason, and sbatch's complaint too. */
const TOO_LONG = /PartitionTimeLimit|MaxWallDuration|Requested time limit/;

/** After these errors from sbatch the job is certainly not queued, and may be accepted later. */
const NOT_NOW =
  /connect failure|MaxSubmitJob|GrpSubmitJob|temporarily unable|temporarily unavailable|submissions? (are |is )?disabled|Required (partition|node) not available|nodes are busy/i;
/** After these errors Slurm has certainly refused the job. After an unknown error the job may be queued. */
const REFUSED =
  /invalid|not available|not be satisfied|violates|denied|not permitted|exceed|unrecognized option/i;
const LOST_IN_TRANSIT = /timed out|send failure|receive failure|zero bytes|authentication/i;

/** The first pattern that matches a reason gives its kind. */
const REASONS: [JobReason['kind'], RegExp][] = [
  ['busy-nodes', /^(None|Resources|Priority|Nodes required)/],
  ['too-long', TOO_LONG],
  // Slurm alternates between this reason and the exact one when a job's time limit is too long.
  ['maybe-too-long', /^PartitionConfig$/],
  [
    'impossible',
    /^(PartitionNodeLimit|BadConstraints|Invalid(Account|QOS)|(Account|QOS)NotAllowed|(QOS|Assoc)(Max\w+Per(Job|Node)|Min)\w*|launch failed.*)$/,
  ],
  ['out-of-service', /^(Partition(Down|Inactive)|ReqNodeNotAvail|NodeDown|FrontEndDown|Reservation)/],
  ['quota', /^(QOS|Assoc|Max\w+PerAcc)/],
];

export function stateOf(state: string): BatchJobState {
  if (state === 'PENDING') return 'waiting';
  if (state === 'RUNNING') return 'running';
  return endOf(state) ? 'ended' : 'changing';
}

export function endOf(state: string): JobEnd | undefined {
  const [kind, cause, detail] = entryOf(END_STATES, state) ?? [];
  return kind && cause && detail ? { kind, state, cause, detail } : undefined;
}

export function reasonOf(text: string): JobReason {
  return { kind: REASONS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'other', text };
}

export function failedSubmission(text: string): SubmitAnswer {
  const reason: JobReason = { kind: TOO_LONG.test(text) ? 'too-long' : 'other', text };
  if (LOST_IN_TRANSIT.test(text)) return { kind: 'sent' };
  if (NOT_NOW.test(text)) return { kind: 'not-now', reason };
  return REFUSED.test(text) || /submission failed|ENOENT/.test(text)
    ? { kind: 'refused', reason }
    : { kind: 'sent' };
}
