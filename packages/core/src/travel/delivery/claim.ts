// The agent's side of the claim: taking it, shrinking the job, and settling a delivery whoever has died. Every step
// may be the last, and the job may start between any two. docs/implementers/delivery.md has the job's side.
import { DAY_MS } from '../../util/time.ts';
import type { HomeReason } from '../reasons/home-reason.ts';

/** A job is requeued at most this often for the sake of one delivery. */
export const MAX_DELIVERY_RESTARTS = 6;
/** After this long a shrunk job gets its request back, and files that cannot be put in place are given up. */
const PATIENCE_MS = DAY_MS;

const DIED = /^(FAILED|NODE_FAIL|BOOT_FAIL|TIMEOUT|OUT_OF_MEMORY|PREEMPTED)$/;
const HELD = /Held|HOLD|SPECIAL_EXIT/i;
/** With these reasons Slurm never starts a job. */
const NEVER_STARTS = /^QOSMin|^PartitionConfig|^BadConstraints|^Invalid(QOS|Account)/;

/**
 * - lowered: the job has SHRUNK_MEMORY_MB, and may be smaller in every other way too.
 * - shrunk: the agent has shrunk the job as far as Slurm lets it.
 * - restored: the job has its whole request back.
 * - applied: every change is in place.
 * - printed: the logs are written.
 * - ended: the job that delivered has ended well, so if it starts again its user wants another run.
 * - settled: the agent has nothing more to do.
 */
export type DeliveryMark = 'lowered' | 'shrunk' | 'restored' | 'applied' | 'printed' | 'ended' | 'settled';

export interface DeliveryRecord {
  /** The job's restart count when the delivery was offered. */
  restartCount: number;
  isClaimed: boolean;
  /** It is set once, by the job or the agent. A reason means that the delivery is withdrawn. */
  outcome?: 'committed' | HomeReason;
  marks: ReadonlySet<string>;
  /** The restart counts with which the job started for this delivery, and not to run the script. */
  runs: number[];
  ageMs: number;
}

/** How Slurm listed the job a moment ago. */
export interface ListedJob {
  state: string;
  phase: string;
  reason: string;
  restartCount: number;
}

/** What the procedures below ask of the file system and of Slurm. */
export interface DeliverySteps {
  read(): DeliveryRecord;
  mark(mark: DeliveryMark): void;
  /** False if the job has the claim. */
  claim(): boolean;
  /** Sets the outcome unless it is set, and deletes the staged files unless they are committed. */
  withdraw(reason: HomeReason): void;
  /** Does what the job would have: checks and commits if the outcome is open, and puts the files in place. */
  finish(options: { printsLogs: boolean }): void;
  /** Applies that part of the ShrinkPlan. False if Slurm refuses, as it does once the job has started. */
  update(part: 'mark' | 'shrink' | 'restore'): boolean;
  /** False if Slurm refuses. It does nothing if the job is no longer as it was listed. */
  requeue(job: ListedJob): boolean;
}

export type DeliveryStep = {
  [Name in keyof DeliverySteps]: { name: Name; args: Parameters<DeliverySteps[Name]> };
}[keyof DeliverySteps];

/** It yields each step, and is resumed with that step's result. */
export type DeliveryProcedure<Result> = Generator<DeliveryStep, Result, unknown>;

function* step<Name extends keyof DeliverySteps>(
  name: Name,
  ...args: Parameters<DeliverySteps[Name]>
): DeliveryProcedure<ReturnType<DeliverySteps[Name]>> {
  return (yield { name, args } as DeliveryStep) as ReturnType<DeliverySteps[Name]>;
}

export type DeliveryStatus = { isSettled: boolean } & (
  | { kind: 'none' | 'pending' | 'delivered' }
  | { kind: 'withdrawn'; reason: HomeReason }
);

/** Everything must be staged and synced by now, and the job's request recorded. */
export function* claimAndShrink(): DeliveryProcedure<HomeReason | undefined> {
  if (yield* step('claim')) {
    yield* shrink();
    return undefined;
  }
  const reason = { kind: 'started-first' } as const;
  yield* step('withdraw', reason);
  yield* step('mark', 'settled');
  return reason;
}

/** A job that Slurm will not shrink still delivers when its turn comes. */
function* shrink(): DeliveryProcedure<void> {
  if (yield* step('update', 'mark')) {
    yield* step('mark', 'lowered');
    yield* step('update', 'shrink');
  }
  yield* step('mark', 'shrunk');
}

/** Takes a delivery as far as it can go just now. `job` is undefined once Slurm has forgotten it. */
export function* settle(job: ListedJob | undefined): DeliveryProcedure<DeliveryStatus> {
  const record = yield* step('read');
  if (record.marks.has('settled')) return statusOf(record);
  let isSettled = true;
  if (!record.isClaimed) yield* step('withdraw', { kind: 'delivery-interrupted' });
  else if (!job || job.phase === 'ended') isSettled = yield* settleEnded(record, job);
  else if (job.phase === 'running') isSettled = false;
  else isSettled = yield* settlePending(record, job);
  if (isSettled) yield* step('mark', 'settled');
  return statusOf(yield* step('read'));
}

function* settlePending(record: DeliveryRecord, job: ListedJob): DeliveryProcedure<boolean> {
  const { marks } = record;
  const reason = record.outcome ? undefined : reasonToWithdraw(record, job);
  if (reason) yield* step('withdraw', reason);
  const { outcome } = reason ? yield* step('read') : record;
  if (!outcome) {
    if (!marks.has('shrunk')) yield* shrink();
    return false;
  }
  if (outcome === 'committed' && !marks.has('ended')) {
    // The job prints the logs when it starts again, but the files should not be left half in place until then.
    if (!marks.has('applied')) yield* step('finish', { printsLogs: false });
    return false;
  }
  // Whoever withdrew it may have died before deleting the staged files.
  if (outcome !== 'committed' && !reason) yield* step('withdraw', outcome);
  if (marks.has('restored')) return true;
  if (!(yield* step('update', 'restore'))) return false;
  yield* step('mark', 'restored');
  return true;
}

function reasonToWithdraw({ ageMs }: DeliveryRecord, { state, reason }: ListedJob): HomeReason | undefined {
  if (HELD.test(`${state} ${reason}`)) return { kind: 'stopped-before-delivery' };
  return NEVER_STARTS.test(reason) || ageMs > PATIENCE_MS
    ? { kind: 'shrunk-job-stuck', subject: reason }
    : undefined;
}

function* settleEnded(record: DeliveryRecord, job?: ListedJob): DeliveryProcedure<boolean> {
  const { outcome, marks, runs, ageMs } = record;
  if (marks.has('ended')) return true;
  const hasDied = job !== undefined && DIED.test(job.state);
  if (hasDied && job.restartCount < record.restartCount + MAX_DELIVERY_RESTARTS) {
    const hasRunNoScript =
      runs.includes(job.restartCount) || (marks.has('lowered') && !marks.has('restored'));
    if (hasRunNoScript && (yield* step('requeue', job))) return false;
  }

  // A job that Slurm has forgotten may have been cancelled, so it is owed only what it had committed.
  const isOwed = outcome === 'committed' || (!outcome && runs.length > 0 && hasDied);
  if (!isOwed) {
    const kind = job?.state === 'CANCELLED' ? 'stopped-before-delivery' : 'delivery-interrupted';
    yield* step('withdraw', { kind });
  } else if (!marks.has('printed') || job?.state !== 'COMPLETED') {
    // Slurm empties the log at each start, so one that was printed may be gone.
    yield* step('finish', { printsLogs: true });
  }

  const after = yield* step('read');
  const isDelivered = after.marks.has('printed');
  if (isDelivered && job?.state === 'COMPLETED') yield* step('mark', 'ended');
  return isDelivered || typeof after.outcome === 'object' || ageMs > PATIENCE_MS;
}

function statusOf({ isClaimed, outcome, marks }: DeliveryRecord): DeliveryStatus {
  const isSettled = marks.has('settled');
  if (!isClaimed) return { kind: 'none', isSettled };
  if (marks.has('applied')) return { kind: 'delivered', isSettled };
  if (typeof outcome === 'object') return { kind: 'withdrawn', reason: outcome, isSettled };
  return isSettled
    ? { kind: 'withdrawn', reason: { kind: 'delivery-unfinished' }, isSettled }
    : { kind: 'pending', isSettled };
}
