// Decides whether a copy is likely to end a job sooner, and unlikely to be wasted.

import { clamp } from 'es-toolkit';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { AgentContext } from './context.ts';
import type { Partners } from './messages.ts';
import type { QueueEntry } from './queue-entry.ts';
import type { PreparedCopy } from './task-record.ts';
import type { WatchedJob } from './watched-job.ts';

/** Slurm plans by time limits, and most jobs end well before theirs. */
const SHARE_OF_PLANNED_WAIT = 0.5;
/** Slurm has no plan for a job that is deep in its queue, or beyond its horizon. */
const UNPLANNED_WAIT_MS = 600_000;
/** How long Slurm gets to start a new job or to make a plan. It gives the reason "None" until it has tried. */
const GRACE_MS = { tried: 1_000, untried: 4_000 };
/** A plan that has been due for this long is out of date. */
const OVERDUE_MS = 30_000;
/** A script that has never run is taken to need half its limit, up to this. Idle partners lose little by a bad guess. */
const UNKNOWN_RUNTIME_MS = { least: 60_000, most: 300_000 };
/** What it takes to place a copy, check it and deliver its result. */
const OVERHEAD_MS = 3_000;
/** A copy with a shorter transfer costs next to nothing while it waits for a partner, so it may race home for a start. */
const SHORT_TRANSFER_MS = 5_000;

/**
 * An unproven copy needs a wait at home of this many runtimes. A narrow one is cheap to lose and may prove its script,
 * so the margin grows with the root of its share of a partner. The figures come from replays of the CTC SP2 log.
 */
const MARGIN = { least: 0.25, most: 2, ofWholePartner: 3 };
const UNPROVEN = { maxCopies: 16, waitPerCopyMs: 300_000, runtimesPerCopy: 4 };

export type Cost = Pick<PreparedCopy, 'transferMs' | 'partnerWaitMs'>;

/** How long a task will wait at home, and how long it will run. */
export interface Prospect {
  homeWaitMs: number;
  runtimeMs: number;
  isProven: boolean;
  /** How much of the wait at home a copy needs for itself, apart from its transfer. */
  neededMs: number;
}

export function prospectOf(
  context: AgentContext,
  job: WatchedJob,
  entry: QueueEntry,
  isFromEnd: boolean,
): Prospect {
  const { trackRecords, partners } = context;
  const { timeLimitMs, cpus } = entry;
  const mostMs = timeLimitMs && !partners.areIdle ? UNKNOWN_RUNTIME_MS.most : UNKNOWN_RUNTIME_MS.least;
  const unknownMs = Math.min(mostMs, (timeLimitMs ?? Number.POSITIVE_INFINITY) / 2);
  const runtimeMs = trackRecords.runtimeMsOf(job.script, timeLimitMs) ?? unknownMs;
  const homeWaitMs =
    isFromEnd && job.isInProgressAtHome
      ? (job.waiting / job.running) * (runtimeMs + OVERHEAD_MS)
      : homeWaitMsOf(context, job, entry);
  const isProven = trackRecords.isProven(job.script);
  // A proven copy only has to start first, because its Slurm job is then put off. Any other has to end first.
  const neededMs = OVERHEAD_MS + (isProven ? 0 : marginOf(cpus, partners) * runtimeMs);
  return { homeWaitMs, runtimeMs, isProven, neededMs };
}

function marginOf(cpus: number, { mostCpus }: Partners): number {
  const margin = MARGIN.ofWholePartner * Math.sqrt(cpus / Math.max(1, mostCpus));
  return clamp(margin, MARGIN.least, MARGIN.most);
}

function homeWaitMsOf({ now }: AgentContext, job: WatchedJob, { startsAt, reason }: QueueEntry): number {
  const waitedMs = now.monotonicMs - (job.waitingSinceMs ?? now.monotonicMs);
  const isOverdue = now.monotonicMs - (job.dueSinceMs ?? now.monotonicMs) > OVERDUE_MS;
  if (startsAt === undefined || isOverdue) {
    const graceMs = reason === 'None' ? GRACE_MS.untried : GRACE_MS.tried;
    return waitedMs < graceMs ? 0 : Math.max(UNPLANNED_WAIT_MS, waitedMs);
  }
  // A job that has waited long will probably wait as long again, but seldom beyond its plan.
  const plannedMs = startsAt - now.wallMs;
  return Math.min(plannedMs, Math.max(SHARE_OF_PLANNED_WAIT * plannedMs, waitedMs));
}

export function whyNotWorthwhile(prospect: Prospect, cost?: Cost): HomeReason | undefined {
  const spareMs = prospect.homeWaitMs - prospect.neededMs;
  if (spareMs <= 0) return { kind: 'home-sooner' };
  if (!cost || cost.transferMs <= SHORT_TRANSFER_MS) return undefined;
  if (spareMs <= cost.transferMs) return { kind: 'long-transfer' };
  return spareMs <= cost.transferMs + cost.partnerWaitMs ? { kind: 'partners-busy' } : undefined;
}

/** How many copies of an unproven script may exist at once. They may all be dropped, so only a long wait allows many. */
export function unprovenCopiesAllowed({ homeWaitMs, runtimeMs }: Prospect): number {
  const perCopyMs = Math.max(UNPROVEN.waitPerCopyMs, UNPROVEN.runtimesPerCopy * runtimeMs);
  return Math.min(UNPROVEN.maxCopies, Math.ceil(homeWaitMs / perCopyMs));
}
