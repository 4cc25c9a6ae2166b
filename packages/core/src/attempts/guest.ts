import type { AttemptId, AttemptStatus, OfferedTask, Outcome, SiteId, Work } from '@intertie/protocol';
import type { AttemptKey } from '../backend/backend.ts';
import { bareOutcome } from '../jobs/verdict.ts';

export interface GuestTask extends OfferedTask {
  /** The site's cap on runtime at the time when it accepted the task. */
  capMs?: number;
}

export type GuestStage =
  /** This stage is not stored, because a reservation does not outlive a restart. */
  | { kind: 'offered'; work: Work; task: GuestTask }
  | { kind: 'committed' | 'running'; work: Work; task: GuestTask }
  | { kind: 'ended'; outcome: Outcome };

export interface GuestRecord {
  origin: SiteId;
  attempt: AttemptId;
  stage: GuestStage;
}

/** The outcome of an attempt whose host has no record of a start, but may have lost that record. */
export const START_UNKNOWN: Outcome = {
  ...bareOutcome('vanished', 'a gateway restarted, and cannot be sure that the task never started'),
  noStartRecorded: true,
};

/** Orders the attempts of one origin by when they were made. */
export type AttemptNumber = Pick<AttemptId, 'epoch' | 'serial'>;

export function isEarlier(one: AttemptNumber, other: AttemptNumber): boolean {
  return one.epoch === other.epoch ? one.serial < other.serial : one.epoch < other.epoch;
}

export interface OriginRecord {
  /**
   * A high-water mark: the latest attempt that this origin has mentioned. An earlier attempt that we do not hold is
   * over, so finished attempts need no tombstones of their own.
   */
  mark: AttemptNumber;
  leaseMs: number;
}

/** Another site's attempt, at its host. */
export interface Guest extends GuestRecord {
  key: AttemptKey;
  /** The back end has reserved a place for the guest. */
  placed: boolean;
  /** The guest's inputs are being fetched, or the back end has been told to start it. */
  prepared: boolean;
  /** Why the guest is being taken out of the back end, if it is. */
  leaving?: { kind: 'handed-back' | 'evicted' | 'released' } | { kind: 'failed'; outcome: Outcome };
  /** Heartbeats since the origin last sent an order for this guest. */
  missedBeats: number;
  /** When the guest began to run, or when the gateway started if that was later. */
  startedAtMs: number;
  /** The start of the retention time: the latest change of stage, restart or (while running) order from the origin. */
  sinceMs: number;
}

/** The status to report to the origin. It is undefined until the back end has answered. */
export function statusOf({ stage, placed }: Guest): AttemptStatus['state'] | undefined {
  if (stage.kind === 'ended') return { kind: 'ended', ...stage.outcome };
  if (stage.kind === 'running') return { kind: 'running' };
  if (!placed) return undefined;
  return { kind: stage.kind === 'offered' ? 'reserved' : 'accepted' };
}

/** Whether the guest needs its origin to commit it, to send its inputs or to collect its result. */
export function waitsOnOrigin({ stage }: Guest): boolean {
  return stage.kind === 'ended' ? stage.outcome.cause !== 'result-expired' : stage.kind !== 'running';
}

/** Reports an eviction as such. To the back end it looks the same as a stop that the origin asked for. */
export function asSeenByOrigin({ leaving }: Guest, outcome: Outcome): Outcome {
  if (leaving?.kind !== 'evicted' || outcome.cause !== 'cancelled') return outcome;
  return { ...bareOutcome('evicted', 'the site is being drained'), runtimeMs: outcome.runtimeMs };
}
