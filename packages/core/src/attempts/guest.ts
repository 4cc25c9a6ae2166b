import type { AttemptId, AttemptStatus, OfferedTask, Outcome, SiteId, Work } from '@intertie/protocol';
import type { AttemptKey } from '../backend/backend.ts';
import { bareOutcome } from '../jobs/verdict.ts';

export interface GuestTask extends OfferedTask {
  /** The site's cap on runtime, as it stood when the task was taken. */
  capMs?: number;
}

export type GuestStage =
  /** Not stored: a reservation does not outlive a restart. */
  | { kind: 'offered'; work: Work; task: GuestTask }
  | { kind: 'committed' | 'running'; work: Work; task: GuestTask }
  | { kind: 'ended'; outcome: Outcome };

export interface GuestRecord {
  origin: SiteId;
  attempt: AttemptId;
  stage: GuestStage;
}

/** How an attempt ends whose host knows of no start, but may have lost the record of one. */
export const START_UNKNOWN: Outcome = {
  ...bareOutcome('vanished', 'a gateway restarted, and cannot be sure that the task never started'),
  noStartRecorded: true,
};

/** An attempt's place in the order in which its origin made them. */
export type AttemptNumber = Pick<AttemptId, 'epoch' | 'serial'>;

export function isEarlier(one: AttemptNumber, other: AttemptNumber): boolean {
  return one.epoch === other.epoch ? one.serial < other.serial : one.epoch < other.epoch;
}

export interface OriginRecord {
  /**
   * The latest attempt that this origin has named. Any earlier one that we do not hold is over, so
   * this one mark is the tombstone of them all.
   */
  mark: AttemptNumber;
  leaseMs: number;
}

/** Another site's attempt, at its host. */
export interface Guest extends GuestRecord {
  key: AttemptKey;
  /** The back end has given it a place. */
  placed: boolean;
  /** Its inputs are on their way, or it has been told to start. */
  prepared: boolean;
  /** Set once it is being taken out of the back end. */
  leaving?: { kind: 'handed-back' | 'evicted' | 'released' } | { kind: 'failed'; outcome: Outcome };
  /** Beats since its origin last named it. */
  missedBeats: number;
  /** When it began to run, or when the gateway started if that was later. */
  startedAtMs: number;
  /**
   * The retention time counts from here: its last change of stage, the gateway's start or, while it runs, its
   * origin's last order.
   */
  sinceMs: number;
}

/** Undefined while the back end has yet to answer. */
export function statusOf({ stage, placed }: Guest): AttemptStatus['state'] | undefined {
  if (stage.kind === 'ended') return { kind: 'ended', ...stage.outcome };
  if (stage.kind === 'running') return { kind: 'running' };
  if (!placed) return undefined;
  return { kind: stage.kind === 'offered' ? 'reserved' : 'accepted' };
}

/** Whether it waits on its origin: for a commit, for its inputs, or for its result to be collected. */
export function waitsOnOrigin({ stage }: Guest): boolean {
  return stage.kind === 'ended' ? stage.outcome.cause !== 'result-expired' : stage.kind !== 'running';
}

/** The back end cannot tell an eviction from a stop that the origin asked for. */
export function asSeenByOrigin({ leaving }: Guest, outcome: Outcome): Outcome {
  if (leaving?.kind !== 'evicted' || outcome.cause !== 'cancelled') return outcome;
  return { ...bareOutcome('evicted', 'the site is being drained'), runtimeMs: outcome.runtimeMs };
}
