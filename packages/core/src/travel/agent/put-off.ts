// Puts Slurm jobs off while their copies run, so that they do not run twice. The start time is a lease: if the agent
// dies, it lapses by itself.

import { DAY_MS } from '../../util/time.ts';
import type { AgentContext } from './context.ts';
import type { TaskRecord } from './task-record.ts';
import type { WatchedJob } from './watched-job.ts';

const LEASE_MS = 120_000;
/** A renewal is needed with this much left. Leases with twice as much join it, so that one call serves many. */
const RENEW_WITHIN_MS = 45_000;
/** A host may claim to run a copy for ever. It is believed for this long, and never much beyond the job's time limit. */
const BELIEVED = { leastMs: DAY_MS, runtimes: 4, slackMs: 600_000 };

export function shouldBePutOff(context: AgentContext, job: WatchedJob, record: TaskRecord): boolean {
  const { copy } = record;
  if (!context.gateway || !copy?.prepared || copy.prepared.hasDeadline || copy.step === 'delivering')
    return false;
  // Slurm would start a later task in its place, and so break the array's %N.
  if (job.throttle !== undefined) return false;
  // Slurm starts a task that was split off before the rest of its array. This keeps it in its place at the end.
  if (copy.isFromEnd && job.isInProgressAtHome) return true;
  const hasStarted = copy.step === 'running' || copy.step === 'checking' || copy.step === 'offering';
  return hasStarted && context.trackRecords.isProven(job.script) && !isOverdue(context, job, record);
}

/** All the copies of a task share the time, so that a host gains nothing by failing each just before its end. */
function isOverdue({ trackRecords, now }: AgentContext, job: WatchedJob, record: TaskRecord): boolean {
  const limitMs = job.entries[record.index]?.timeLimitMs;
  const usualMs = trackRecords.runtimeMsOf(job.script, limitMs) ?? 0;
  const believedMs = Math.min(limitMs ?? Infinity, Math.max(BELIEVED.leastMs, BELIEVED.runtimes * usualMs));
  return now.wallMs > (record.firstRanAt ?? Infinity) + believedMs + BELIEVED.slackMs;
}

/** Call this only just after a listing, so that no start time of the user's own is replaced. */
export function updateStartTimes(context: AgentContext): void {
  const [fresh, renewable, unwanted]: [TaskRecord[], TaskRecord[], TaskRecord[]] = [[], [], []];
  let isRenewalDue = false;
  for (const job of context.jobs.values()) {
    for (const record of job.records.values()) {
      const isWanted = shouldBePutOff(context, job, record);
      if (job.isPutOff(record.index)) {
        const leftMs = (job.entries[record.index]?.eligibleAt ?? 0) - context.now.wallMs;
        if (!isWanted) unwanted.push(record);
        else if (leftMs < 2 * RENEW_WITHIN_MS) renewable.push(record);
        isRenewalDue ||= isWanted && leftMs < RENEW_WITHIN_MS;
      } else if (isWanted && job.isEligible(record.index)) fresh.push(record);
    }
  }
  if (unwanted.length > 0) context.act({ kind: 'put-off', taskIds: idsOf(unwanted) });
  if (isRenewalDue || fresh.length > 0) putOff(context, [...fresh, ...renewable]);
}

function putOff(context: AgentContext, records: TaskRecord[]): void {
  // Slurm counts in seconds.
  const until = 1000 * Math.floor((context.now.wallMs + LEASE_MS) / 1000);
  for (const record of records) {
    const inForce = context.jobs.get(record.submissionId)?.entries[record.index]?.eligibleAt;
    record.putOffUntil = [...record.putOffUntil.filter((time) => time === inForce), until];
    context.act({ kind: 'save-task', record });
  }
  context.act({ kind: 'put-off', taskIds: idsOf(records), until });
  context.polls.skipOne();
}

function idsOf(records: TaskRecord[]): string[] {
  return records.map(({ taskId }) => taskId);
}
