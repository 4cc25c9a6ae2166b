// From the core's records to the API's replies.
import type {
  AttemptInfo,
  DecisionInfo,
  EstimateInfo,
  Explanation,
  JobInfo,
  ProspectInfo,
  TaskInfo,
} from '@intertie/api';
import {
  type Attempt,
  CAUSE_FACTS,
  CERTAIN,
  closedCount,
  type Decision,
  decidingAttempt,
  drawChances,
  type Estimate,
  FEED_ADVICE,
  type FeedFailure,
  type Gateway,
  GROUND_WORDS,
  jobState,
  LOST_IN_RESTORE,
  OBSTACLE_WORDS,
  type PastAttempt,
  type Progress,
  type Prospect,
  runningAttempt,
} from '@intertie/core';
import type { Cause, SiteId } from '@intertie/protocol';
import type { StoredJob, StoredTask } from '../store/job-reader.ts';

export type Names = { nameOf(site: SiteId): string };

type ObstacleWords = typeof OBSTACLE_WORDS;

/** For a module whose sites were narrowed by the gateway, and not by its user. */
const PINNED_WORDS: ObstacleWords = {
  ...OBSTACLE_WORDS,
  'not-permitted': 'is not the site chosen for the whole job',
};

function timeOf(wallMs: number | undefined): string | null {
  return wallMs === undefined ? null : new Date(wallMs).toISOString();
}

export function describeJob(job: StoredJob, names: Names, prospect?: Prospect): JobInfo {
  const { record, progress } = job;
  return {
    id: String(record.id),
    name: record.name,
    owner: record.work.owner,
    state: jobState(progress),
    command: record.work.command,
    interactive: record.work.interactive ?? false,
    verified: record.verify !== undefined,
    submittedAt: new Date(record.submittedAt).toISOString(),
    awaits: progress.awaits?.map(String) ?? [],
    prospect: prospect ? describeProspect(prospect) : null,
    ...describeProgress(progress, names, job),
    partOf: record.partOf?.toString(),
  };
}

export function describeProgress(
  progress: Progress,
  names: Names,
  job?: StoredJob,
): Pick<JobInfo, 'finishedAt' | 'total' | 'counts' | 'sites' | 'causes'> {
  const { total, running, closed } = progress;
  const sites = Object.entries(progress.sites).map(([site, tasks]): [string, number] => [
    names.nameOf(site as SiteId),
    tasks,
  ]);
  return {
    finishedAt: timeOf(progress.finishedAt),
    total,
    counts: { waiting: total - running - closedCount(progress), running, ...closed },
    sites: Object.fromEntries(sites.sort(([a], [b]) => a.localeCompare(b))),
    causes: Object.entries(progress.causes).map(([cause, tasks]) => ({
      cause,
      tasks,
      advice: adviceOn(cause, job) + (progress.unfed ? ` Here: ${progress.unfed.detail}.` : ''),
    })),
  };
}

function adviceOn(cause: string, job: StoredJob | undefined): string {
  if (cause in FEED_ADVICE) return FEED_ADVICE[cause as FeedFailure['cause']];
  if (cause === 'dependency-failed' && job?.record.partOf !== undefined)
    return `It comes after ${nameOfAwaited(job, job.progress.failedDependency)}, which did not succeed.`;
  return CAUSE_FACTS[cause as Cause].advice;
}

function nameOfAwaited({ record }: StoredJob, id: number | undefined): string {
  const module = record.after?.find(({ job }) => job === id)?.module;
  return module === undefined ? `job ${id}` : `module ${module}`;
}

function describeProspect({ earlyMs, likelyMs, lateMs, deadlineChance }: Prospect): ProspectInfo {
  return { earlyMs, likelyMs, lateMs, deadlineChance: deadlineChance ?? null };
}

export function describeEstimate(estimate: Estimate, names: Names): EstimateInfo {
  return {
    ...describeProspect(estimate),
    sites: estimate.sites.map((each) => ({
      ...each,
      site: names.nameOf(each.site),
      ...describeProspect(each),
    })),
    ruledOut: describeRuledOut(estimate.ruledOut, names, OBSTACLE_WORDS),
  };
}

function describeRuledOut(
  ruledOut: Estimate['ruledOut'],
  names: Names,
  words: ObstacleWords,
): DecisionInfo['ruledOut'] {
  return ruledOut.map(({ site, obstacle }) => ({
    site: names.nameOf(site),
    obstacle,
    reason: words[obstacle],
  }));
}

export function describeTask(job: StoredJob, stored: StoredTask, names: Names): TaskInfo {
  const waiting: TaskInfo = {
    module: job.record.partOf === undefined ? undefined : job.record.name,
    index: stored.index,
    state: 'waiting',
    site: null,
    exitCode: null,
    attempts: 0,
    cause: null,
    detail: null,
    runtimeMs: null,
  };
  if (stored.kind === 'untouched') {
    if (!stored.cancelled) return waiting;
    const { unfed, failedDependency } = job.progress;
    if (unfed) return { ...waiting, state: 'failed', ...unfed };
    if (failedDependency === undefined) return { ...waiting, state: 'cancelled', cause: 'cancelled' };
    return {
      ...waiting,
      state: 'cancelled',
      cause: 'dependency-failed',
      detail: nameOfAwaited(job, failedDependency),
    };
  }
  const attempts = stored.task.history.length;
  if (stored.kind === 'open') {
    const running = runningAttempt(stored.task);
    return running
      ? { ...waiting, state: 'running', site: names.nameOf(running.site), attempts: attempts + 1 }
      : { ...waiting, attempts };
  }
  const { state } = stored.task;
  const deciding = decidingAttempt(stored.task);
  if (!deciding && state === 'lost') return { ...waiting, state, attempts, ...LOST_IN_RESTORE };
  if (!deciding) return { ...waiting, state, attempts, cause: 'cancelled' };
  const { cause, exitCode = null, detail, runtimeMs } = deciding.outcome;
  const ending = {
    cause: state === 'cancelled' ? state : cause,
    exitCode,
    detail: detail || null,
    runtimeMs,
  };
  return { ...waiting, state, attempts, site: names.nameOf(deciding.site), ...ending };
}

export function explainTask(job: StoredJob, stored: StoredTask, { members, view }: Gateway): Explanation {
  const { record, progress } = job;
  const info = describeTask(job, stored, members);
  const history = stored.kind === 'untouched' ? [] : stored.task.history;
  // An abandoned attempt is in the history already, as a silence.
  const live =
    stored.kind === 'open' ? stored.task.attempts.filter(({ phase }) => phase !== 'abandoned') : [];
  const waiting = info.state === 'waiting' ? view.whyWaiting(record.id, stored.index) : undefined;
  const isPinned = record.partOf !== undefined && record.objective === 'reliability';
  const words = isPinned ? PINNED_WORDS : OBSTACLE_WORDS;
  return {
    job: String(record.partOf ?? record.id),
    ...info,
    advice: info.cause
      ? adviceOn(info.cause, job)
      : progress.awaits?.length
        ? `It waits for ${progress.awaits.map((id) => nameOfAwaited(job, id)).join(', ')}.`
        : null,
    placements: [...history, ...live].map((attempt) => describeAttempt(attempt, members, words)),
    waiting: waiting ? describeDecision(waiting, members, words) : null,
  };
}

function describeAttempt(attempt: Attempt | PastAttempt, names: Names, words: ObstacleWords): AttemptInfo {
  const past = 'outcome' in attempt ? attempt : undefined;
  return {
    site: names.nameOf(attempt.site),
    phase: 'phase' in attempt ? attempt.phase : 'ended',
    cause: past?.outcome.cause ?? null,
    exitCode: past?.outcome.exitCode ?? null,
    detail: past?.outcome.detail || null,
    startedAt: timeOf(attempt.startedAt),
    endedAt: timeOf(past?.endedAt),
    decision: describeDecision(attempt.decision, names, words),
  };
}

function describeDecision(
  { at, ground, candidates, ruledOut, unlisted }: Decision,
  names: Names,
  words: ObstacleWords,
): DecisionInfo {
  const chances = drawChances(candidates);
  return {
    at: new Date(at).toISOString(),
    ground,
    reason: GROUND_WORDS[ground],
    candidates: candidates.map((candidate, at) => ({
      ...candidate,
      site: names.nameOf(candidate.site),
      terms: candidate.terms ?? CERTAIN,
      drawChance: chances[at] ?? 0,
    })),
    ruledOut: describeRuledOut(ruledOut, names, words),
    unlisted,
  };
}
