import type { AttemptInfo, DecisionInfo, Explanation, TaskInfo } from '@intertie/api';
import {
  type Attempt,
  CERTAIN,
  type Decision,
  decidingAttempt,
  drawChances,
  type Gateway,
  GROUND_WORDS,
  LOST_IN_RESTORE,
  OBSTACLE_WORDS,
  type PastAttempt,
  runningAttempt,
} from '@intertie/core';
import type { StoredJob, StoredTask } from '../store/job-reader.ts';
import { describeRuledOut, type ObstacleWords } from './describe-estimate.ts';
import { adviceOn, type Names, nameOfAwaited, timeOf } from './describe-job.ts';

/** For a module whose sites were narrowed by the gateway, and not by its user. */
const PINNED_WORDS: ObstacleWords = {
  ...OBSTACLE_WORDS,
  'not-permitted': 'is not the site chosen for the whole job',
};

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
  const { record } = job;
  const info = describeTask(job, stored, members);
  const history = stored.kind === 'untouched' ? [] : stored.task.history;
  // An abandoned attempt is in the history already, as one whose site fell silent.
  const live =
    stored.kind === 'open' ? stored.task.attempts.filter(({ phase }) => phase !== 'abandoned') : [];
  const waiting = info.state === 'waiting' ? view.whyWaiting(record.id, stored.index) : undefined;
  const isPinned = record.partOf !== undefined && record.objective === 'reliability';
  const words = isPinned ? PINNED_WORDS : OBSTACLE_WORDS;
  return {
    job: String(record.partOf ?? record.id),
    ...info,
    advice: info.cause ? adviceOn(info.cause, job) : awaitedSentence(job),
    placements: [...history, ...live].map((attempt) => describeAttempt(attempt, members, words)),
    waiting: waiting ? describeDecision(waiting, members, words) : null,
  };
}

function awaitedSentence(job: StoredJob): string | null {
  const awaited = job.progress.awaits?.map((id) => nameOfAwaited(job, id)) ?? [];
  return awaited.length > 0 ? `It waits for ${awaited.join(', ')}.` : null;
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
