// Chooses which tasks are copied next. Only a bounded window of copies exists, however many tasks wait.

import type { HomeReason } from '../reasons/home-reason.ts';
import type { AgentContext } from './context.ts';
import type { Copies } from './copies.ts';
import type { QueueEntry } from './queue-entry.ts';
import { isBeingDelivered, isBeingPrepared, isUnstarted } from './task-record.ts';
import type { WatchedJob } from './watched-job.ts';
import { prospectOf, unprovenCopiesAllowed, whyNotWorthwhile } from './worth.ts';

const WINDOW = {
  copies: 500,
  beingPrepared: 4,
  unstarted: 64,
  /** Beyond what idle CPUs could start, a few copies wait at the gateway, so that a gap that opens is filled at once. */
  spare: 12,
  sparePerJob: 2,
};

interface Tally {
  copies: number;
  beingPrepared: number;
  unstarted: number;
  /** The copies of each script that have yet to be accepted. */
  undecided: Map<string, number>;
}

export function offerCopies(context: AgentContext, copies: Copies): void {
  const tally = tallyOf(context);
  for (const job of context.jobs.values()) {
    if (job.waiting === 0 || job.submission.keptHome) continue;
    // One task at a time, so that the next can share its snapshot.
    if ([...job.copied].some(({ copy }) => isBeingPrepared(copy))) continue;
    const index = nextTask(context, job);
    const entry = index === undefined ? undefined : job.entries[index];
    const lasting = entry && whyNever(context, job, entry);
    const delay = lasting ?? (entry ? whyNotNow(context, job, entry, tally) : whyNoTask(job));
    job.hasChanged ||= delay?.kind !== job.delay?.kind || job.isGivenUp !== Boolean(lasting);
    [job.delay, job.isGivenUp] = [delay, Boolean(lasting)];
    if (delay || !entry || index === undefined || tally.beingPrepared >= WINDOW.beingPrepared) continue;
    copies.begin(job, job.recordAt(index), entry);
    tally.copies++;
    tally.beingPrepared++;
    tally.unstarted++;
    countUndecided(tally, job);
  }
}

function tallyOf({ jobs }: AgentContext): Tally {
  const tally: Tally = { copies: 0, beingPrepared: 0, unstarted: 0, undecided: new Map() };
  for (const job of jobs.values()) {
    for (const { copy } of job.copied) {
      tally.copies++;
      if (isBeingPrepared(copy)) tally.beingPrepared++;
      if (isUnstarted(copy)) tally.unstarted++;
      if (!isBeingDelivered(copy)) countUndecided(tally, job);
    }
  }
  return tally;
}

function countUndecided({ undecided }: Tally, { submission: { scriptKey } }: WatchedJob): void {
  undecided.set(scriptKey, (undecided.get(scriptKey) ?? 0) + 1);
}

function nextTask({ gateway }: AgentContext, job: WatchedJob): number | undefined {
  const mayBeCopied = (entry: QueueEntry | undefined, index: number): boolean => {
    if (entry?.phase !== 'waiting') return false;
    const record = job.records.get(index);
    if (!record) return true;
    const isGivenUp = record.givenUpUnder !== undefined && record.givenUpUnder === gateway?.rulesVersion;
    return !record.copy && !isGivenUp && entry.restartCount > (record.claimed ?? -1);
  };
  const allowed = job.withinThrottle();
  if (allowed) return allowed.find((index) => mayBeCopied(job.entries[index], index));
  // Home takes an array's tasks from the front, and would overtake their copies.
  const index = job.entries[job.isInProgressAtHome ? 'findLastIndex' : 'findIndex'](mayBeCopied);
  return index < 0 ? undefined : index;
}

function whyNoTask({ throttle }: WatchedJob): HomeReason | undefined {
  return throttle === undefined ? undefined : { kind: 'throttled', subject: String(throttle) };
}

function whyNever(
  { gateway, trackRecords, now }: AgentContext,
  job: WatchedJob,
  entry: QueueEntry,
): HomeReason | undefined {
  const { refusal } = job;
  if (refusal?.request === entry.request && refusal.untilMs === Number.POSITIVE_INFINITY)
    return refusal.reason;
  return gateway && trackRecords.whyHopeless(job.script, gateway.rulesVersion, now);
}

function whyNotNow(
  context: AgentContext,
  job: WatchedJob,
  entry: QueueEntry,
  tally: Tally,
): HomeReason | undefined {
  const { gateway, partners, now } = context;
  const { refusal, lastCost } = job;
  if (refusal?.request === entry.request && now.monotonicMs < refusal.untilMs) return refusal.reason;
  if (!gateway) return { kind: 'no-gateway' };
  if (partners.count === 0) return { kind: 'no-partner' };
  const prospect = prospectOf(context, job, entry, true);
  const cost = lastCost && now.monotonicMs < lastCost.untilMs ? lastCost : undefined;
  const reason = whyNotWorthwhile(prospect, cost);
  if (reason) return reason;
  const undecided = tally.undecided.get(job.submission.scriptKey) ?? 0;
  if (!prospect.isProven && undecided >= unprovenCopiesAllowed(prospect))
    return { kind: 'awaits-first-copy' };
  const room = Math.floor(partners.idleCpus / entry.cpus);
  const ownUnstarted = [...job.copied].filter(({ copy }) => isUnstarted(copy)).length;
  const isFull =
    tally.copies >= WINDOW.copies ||
    tally.unstarted >= Math.min(WINDOW.unstarted, WINDOW.spare + room) ||
    ownUnstarted >= WINDOW.sparePerJob + room;
  return isFull ? { kind: 'partners-busy' } : undefined;
}
