// How a task ended, judged from its own records and from the state in which its job ended.
import type { Outcome } from '@intertie/protocol';
import type { Launch } from '../backend/backend.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import type { JobEnd, OwnJob } from './listings.ts';
import type { BatchSettings } from './settings.ts';

/** The task's timer and the record of its start are a moment apart. */
const TIMER_TOLERANCE_MS = 50;

/** What a task that started has left in its directory. */
export interface EndRecords {
  /** The ending as far as the records show it. */
  recorded: Outcome;
  hasExited: boolean;
  wasStopped: boolean;
  /** The command had succeeded when its time ran out, and only idle servers were left. */
  hadSucceededAtStop: boolean;
  /** How long a guest's job was a placeholder. */
  heldMs: number;
  nodeList: string;
}

/** The ending, if the records settle it. A death by a signal settles nothing, because the batch system may have sent it. */
export function ownEnding(launch: Launch, records: EndRecords, settings: BatchSettings): Outcome | undefined {
  const { timeLimitMs = Infinity } = launch;
  const { cause, runtimeMs } = records.recorded;
  // A task that handles SIGTERM may exit with any code.
  const isOverLimit = runtimeMs + (cause === 'signal' ? TIMER_TOLERANCE_MS : 0) >= timeLimitMs;
  if (isOverLimit && !records.wasStopped && !records.hadSucceededAtStop)
    return {
      ...bareOutcome('time-limit', `the limit is ${settings.formatDuration(timeLimitMs)}`),
      runtimeMs,
    };
  return cause === 'signal' || !records.hasExited ? undefined : records.recorded;
}

/** The ending of a task whose job ended before the task began. */
export function unstartedEnding({ kind, state, cause, detail }: JobEnd, { name }: BatchSettings): Outcome {
  if (kind !== 'exited' && kind !== 'timed-out') return bareOutcome(cause, detail);
  return bareOutcome(
    'setup-failed',
    `its ${name} job ended as ${state} before it began. Can the nodes see the spool?`,
  );
}

/** The ending of a task that started, once its job is listed as ended or is not listed at all. */
export function finalEnding(
  launch: Launch,
  records: EndRecords,
  { end, elapsedMs = 0 }: Partial<OwnJob>,
  settings: BatchSettings,
): Outcome {
  // A batch system ends the wrapper together with the task, and the wrapper then records no time.
  const runtimeMs = records.recorded.runtimeMs || Math.max(0, elapsedMs - records.heldMs);
  const recorded = { ...records.recorded, runtimeMs };
  if (records.wasStopped) return recorded;
  const { cause, detail } = end ?? { cause: 'vanished', detail: `${settings.name} no longer lists its job` };
  const bySystem = { ...bareOutcome(cause, detail), runtimeMs };
  // A node that lost power may have written the exit code out, and not the outputs.
  if (end?.kind === 'node-failed') return bySystem;
  const signalWasItsOwn = records.hasExited && (!end || end.kind === 'exited');
  return ownEnding(launch, records, settings) ?? (signalWasItsOwn ? recorded : bySystem);
}
