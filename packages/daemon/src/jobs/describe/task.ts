import type { AttemptInfo, DecisionInfo, Explanation, TaskInfo } from '@intertie/api';
import {
  type Attempt,
  CERTAIN,
  type Decision,
  decidingAttempt,
  drawChances,
  GROUND_WORDS,
  type JobQueries,
  LOST_IN_RESTORE,
  type PastAttempt,
  runningAttempt,
} from '@intertie/core';
import type { Cell } from '@intertie/protocol';
import type { StoredJob, StoredTask } from '../../store/job-reader.ts';
import { isoTimeOrNull } from '../../util/iso-time.ts';
import { describeRuledOut, type ObstacleWords, obstacleWordsFor } from './estimate.ts';
import { adviceOn, nameOfAwaited, type SiteNames } from './job.ts';
import { describeWait } from './wait.ts';

export function describeTask(
  job: StoredJob,
  stored: StoredTask,
  cells: Cell[] | undefined,
  names: SiteNames,
): TaskInfo {
  const waiting: TaskInfo = {
    module: job.record.partOf === undefined ? undefined : job.record.name,
    index: stored.index,
    row: cells && Object.fromEntries(cells.map(({ column, text }) => [column, text])),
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
    if (!running) return { ...waiting, attempts };
    const runtimeMs = running.startedAt === undefined ? null : Math.max(0, Date.now() - running.startedAt);
    return {
      ...waiting,
      state: 'running',
      site: names.nameOf(running.site),
      attempts: attempts + 1,
      runtimeMs,
    };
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
    // The runtime is zero in an outcome that no site reported, such as that of a site that stopped answering.
    runtimeMs: runtimeMs === 0 && exitCode === null ? null : runtimeMs,
  };
  return { ...waiting, state, attempts, site: names.nameOf(deciding.site), ...ending };
}

export function explainTask(
  job: StoredJob,
  stored: StoredTask,
  cells: Cell[] | undefined,
  names: SiteNames,
  queries: JobQueries,
): Explanation {
  const { record } = job;
  const info = describeTask(job, stored, cells, names);
  const history = stored.kind === 'untouched' ? [] : stored.task.history;
  // An abandoned attempt is left out, because the history already lists it as one whose site stopped answering.
  const live =
    stored.kind === 'open' ? stored.task.attempts.filter(({ phase }) => phase !== 'abandoned') : [];
  const reason = info.cause ? undefined : queries.waitReasonOf(record.id, stored.index);
  const wait = reason ? describeWait({ reason, tasks: 1 }, 'task', job, names, queries) : null;
  // Placement makes no decision about a throttled task.
  const isConsidered = info.state === 'waiting' && reason?.kind !== 'throttled';
  const waiting = isConsidered ? queries.whyWaiting(record.id, stored.index) : undefined;
  const words = obstacleWordsFor(record, queries);
  return {
    job: String(record.partOf ?? record.id),
    ...info,
    advice: info.cause ? adviceOn(info.cause, job) : (wait?.text ?? null),
    placements: [...history, ...live].map((attempt) => describeAttempt(attempt, names, words)),
    wait,
    waiting: waiting ? describeDecision(waiting, names, words) : null,
  };
}

function describeAttempt(
  attempt: Attempt | PastAttempt,
  names: SiteNames,
  words: ObstacleWords,
): AttemptInfo {
  const past = 'outcome' in attempt ? attempt : undefined;
  return {
    site: names.nameOf(attempt.site),
    phase: 'phase' in attempt ? attempt.phase : 'ended',
    cause: past?.outcome.cause ?? null,
    exitCode: past?.outcome.exitCode ?? null,
    detail: past?.outcome.detail || null,
    startedAt: isoTimeOrNull(attempt.startedAt),
    endedAt: isoTimeOrNull(past?.endedAt),
    decision: describeDecision(attempt.decision, names, words),
  };
}

function describeDecision(
  { at, ground, candidates, ruledOut, unlisted }: Decision,
  names: SiteNames,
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
