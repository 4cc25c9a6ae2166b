import { LIMITS, type Outcome, type Work } from '@intertie/protocol';
import { CAUSE_FACTS } from './causes.ts';
import { isIncompatibility } from './incompatibility.ts';
import type { JobSpec } from './job.ts';
import type { FinalState, OpenTask } from './task.ts';

/** After this many attempts lost to site failures, the task itself is probably what breaks the sites. */
export const MAX_SITE_FAILURES = 5;
/** Evictions are normal on desktops and in preemptible queues, so they have higher limits than failures. */
const EVICTIONS = { beforeAvoiding: 3, beforeGivingUp: 50 };
/** A task that lacks a mount or a library fails within this time. */
export const QUICK_FAILURE_MS = 60_000;
/** Only an origin can assign these causes, so a host that reports one is not believed. */
const ORIGIN_CAUSES: readonly Outcome['cause'][] = ['dependency-failed', 'not-deterministic', 'unverified'];

export type Verdict =
  | { kind: 'close'; state: FinalState }
  | {
      kind: 'again';
      reason:
        | 'site-failure'
        | 'incompatible'
        | 'second-opinion'
        | 'newer-site'
        | 'other-node'
        | 'retry'
        | 'eviction';
    };

export interface VerdictContext {
  cancelled: boolean;
  /** Set if the site that ran the attempt may be to blame. */
  host?: { proven: boolean; hasAlternative: boolean; hasNewerAlternative?: boolean };
  /** After an incompatibility: some site may well be able to run the task's programs. */
  hasCompatibleSite?: boolean;
}

/** A failure that has no exit code, files or logs. */
export function bareOutcome(cause: Outcome['cause'], detail = ''): Outcome {
  return { cause, detail: detail.slice(0, LIMITS.detailChars), runtimeMs: 0 };
}

/** Turns an outcome that contradicts itself, or a stop that nobody asked for, into the site's failure. */
export function sanitiseOutcome(outcome: Outcome, cancelled: boolean): Outcome {
  if (outcome.cause === 'completed' && outcome.exitCode !== 0) {
    return bareOutcome('bad-result', 'success was reported without exit code 0');
  }
  if (ORIGIN_CAUSES.includes(outcome.cause) || (outcome.cause === 'cancelled' && !cancelled))
    return bareOutcome('vanished', 'the site stopped it');
  return outcome;
}

/** Decides whether an outcome closes its task or sends it to run again. `task.history` already includes it. */
export function judge(
  job: JobSpec,
  task: OpenTask,
  outcome: Outcome,
  { cancelled, host, hasCompatibleSite }: VerdictContext,
): Verdict {
  if (outcome.cause === 'completed') return { kind: 'close', state: 'succeeded' };
  if (cancelled) return { kind: 'close', state: 'cancelled' };

  const { blame } = CAUSE_FACTS[outcome.cause];
  const evictions = task.history.filter((past) => past.outcome.cause === 'evicted').length;
  if (outcome.cause === 'evicted') {
    if (job.atMostOnce || evictions >= EVICTIONS.beforeGivingUp) return { kind: 'close', state: 'lost' };
    return { kind: 'again', reason: evictions < EVICTIONS.beforeAvoiding ? 'eviction' : 'site-failure' };
  }
  if (isSiteFailure(outcome)) {
    const failures = task.history.filter((past) => isSiteFailure(past.outcome)).length - evictions;
    const safe = !job.atMostOnce || (blame === 'site-before-start' && !task.restored);
    if (safe && failures < MAX_SITE_FAILURES) return { kind: 'again', reason: 'site-failure' };
    return { kind: 'close', state: blame === 'site' ? 'lost' : 'failed' };
  }

  // A copy most often fails for a file that it was not sent, which no other site would have either.
  if (job.atMostOnce || job.work.traced) return { kind: 'close', state: 'failed' };
  if (isIncompatibility(outcome)) {
    const tries = task.history.filter((past) => isIncompatibility(past.outcome)).length;
    if (tries >= MAX_SITE_FAILURES) return usersFailure(job, task);
    if (hasCompatibleSite) return { kind: 'again', reason: 'incompatible' };
    return outcome.nodeInDoubt ? { kind: 'again', reason: 'other-node' } : usersFailure(job, task);
  }
  const looksBroken = blame === 'task-or-site' && (!host?.proven || outcome.runtimeMs < QUICK_FAILURE_MS);
  const doubtful = looksBroken || metSiteLimit(job, outcome);
  // Many sites may cap a guest's runtime, so keep trying: only a site with no cap shows how long the task needs.
  const isCutShort = outcome.cause === 'time-limit' && job.work.timeLimitMs === undefined;
  if (doubtful && host?.hasAlternative && (!task.suspect || isCutShort))
    return { kind: 'again', reason: 'second-opinion' };
  // An out-of-date host can fail correct tasks, such as one that writes to an input.
  if (host?.hasNewerAlternative) return { kind: 'again', reason: 'newer-site' };
  const nodesDoubted = task.history.filter((past) => past.outcome.nodeInDoubt).length;
  if (outcome.nodeInDoubt && nodesDoubted === 1) return { kind: 'again', reason: 'other-node' };
  return usersFailure(job, task);
}

function usersFailure(job: JobSpec, task: OpenTask): Verdict {
  return task.retriesUsed < job.retries
    ? { kind: 'again', reason: 'retry' }
    : { kind: 'close', state: 'failed' };
}

export function isSiteFailure(outcome: Outcome): boolean {
  const { blame } = CAUSE_FACTS[outcome.cause];
  return blame === 'site' || blame === 'site-before-start';
}

/** Whether the outcome is only that of a copy which did not succeed. That says nothing about a site or a node. */
export function isFailedCopy({ traced }: Pick<Work, 'traced'>, outcome: Outcome): boolean {
  return traced !== undefined && outcome.cause !== 'completed' && !isSiteFailure(outcome);
}

/** Whether the task hit a limit that the site set and not the user. Another site's limit may be higher. */
function metSiteLimit({ work }: JobSpec, { cause }: Outcome): boolean {
  return (
    cause === 'disk-limit' ||
    cause === 'process-limit' ||
    (cause === 'time-limit' && work.timeLimitMs === undefined) ||
    (cause === 'memory-limit' && work.needs.memoryBytes === 0)
  );
}
