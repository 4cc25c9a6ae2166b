// What a batch system that we do not control would do with one more task, judged from its listings.
import type { Needs } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { Launch, Machines } from '../backend/backend.ts';
import { mergeGaps, NodeClasses } from '../local-scheduling/node-classes.ts';
import { expectedEndMs, UNKNOWN_WAIT_MS } from '../local-scheduling/request.ts';
import { FreeGaps } from '../resources/free-gaps.ts';
import { canExecute, type NodeKind } from '../resources/match.ts';
import { perRank, type Resources, timesFitting } from '../resources/resources.ts';
import type { ListedNode } from './listings.ts';

/** The runtime that is assumed for another user's job. Only its limit is known, and jobs rarely reach their limits. */
const UNKNOWN_RUNTIME_MS = 600_000;

export type BatchNode = ListedNode & { platform: string };

interface PlannedJob {
  cpus: number;
  /** The batch job's time limit. An unstarted job of ours is given its task's `timeLimitMs` here, without padding. */
  jobLimitMs?: number;
  /** The expected runtime is known only for this gateway's jobs. */
  expectedMs?: number;
}

interface BatchState {
  nodes: BatchNode[];
  running: (PlannedJob & { elapsedMs: number })[];
  /** Others' jobs that wait for nodes, and not for a dependency or a limit. */
  waiting: (PlannedJob & { startsInMs?: number })[];
  /** This gateway's jobs that the nodes' figures do not count yet. */
  unstarted: (PlannedJob & { needs: Needs; startsInMs?: number })[];
}

export interface Availability extends Machines {
  waitMs: number;
  /** Some job waits for nodes, so a task can start only by backfilling. */
  contended: boolean;
}

export class BackfillModel {
  #classes = new NodeClasses([]);

  constructor(
    private readonly spansNodes: boolean,
    /** How much longer a batch job may hold its nodes than its task's time limit. */
    private readonly overheadMs: number,
  ) {}

  /**
   * Backfilling protects every waiting job's planned start, so a gap lasts until the earliest of
   * them. While a waiting job has no plan yet, nothing is promised.
   */
  availability(state: BatchState): Availability {
    this.#classes = this.#classes.updated(state.nodes);
    const machines = { nodeClasses: this.#classes.all, spansNodes: this.spansNodes };
    const free = state.nodes.flatMap(
      (node) => (node.free && this.#classes.gapOn(node, node.free, node.maxMs)) ?? [],
    );
    const room = new FreeGaps(machines, mergeGaps(free), 0);
    const blocked = state.unstarted.filter(({ needs }) => {
      const fitsNow = room.has(needs, 0);
      if (fitsNow) room.take(needs);
      return !fitsNow;
    });
    const waiting = [...state.waiting, ...blocked];
    const untilMs = waiting.reduce(
      (soonest, { startsInMs = 0 }) => Math.min(soonest, startsInMs - this.overheadMs),
      Infinity,
    );
    const gaps = room.gaps.map((gap) =>
      waiting.length === 0 ? gap : { ...gap, forMs: Math.floor(Math.min(gap.forMs ?? untilMs, untilMs)) },
    );
    return {
      ...machines,
      gaps: untilMs > 0 ? mergeGaps(gaps) : [],
      waitMs: waitMsOf(state, waiting),
      contended: waiting.length > 0,
    };
  }
}

/** A batch system plans on limits, so it backfills no task that has none. */
export function wouldStart(availability: Availability, task: Launch): boolean {
  if (availability.contended && task.timeLimitMs === undefined) return false;
  return new FreeGaps(availability, availability.gaps, 0).has(
    task.needs,
    task.timeLimitMs ?? task.expectedMs,
  );
}

/** Whether these nodes could run the task once they are idle, with its ranks on any of them. */
export function couldHold(nodes: readonly (Resources & NodeKind)[], needs: Needs): boolean {
  const each = perRank(needs);
  const kind = { ...needs, platform: undefined };
  let ranks = needs.ranks ?? 1;
  return nodes.some((node) => {
    if (canExecute(node, kind)) ranks -= timesFitting(each, node);
    return ranks <= 0;
  });
}

/** The time until the next job ends, and then until the waiting work has drained through the nodes that are up. */
function waitMsOf({ nodes, running }: BatchState, waiting: PlannedJob[]): number {
  const runtimeOf = ({ expectedMs = UNKNOWN_RUNTIME_MS, jobLimitMs = expectedMs }: PlannedJob): number =>
    Math.min(expectedMs, jobLimitMs);
  const nextEndMs = running.reduce(
    (next, job) => Math.min(next, expectedEndMs(-job.elapsedMs, runtimeOf(job), job.jobLimitMs, 0)),
    running.length > 0 ? Infinity : 0,
  );
  const cpus = sumBy(nodes, (node) => (node.free ? node.cpus : 0));
  if (cpus === 0) return UNKNOWN_WAIT_MS;
  return Math.round(nextEndMs + sumBy(waiting, (job) => job.cpus * runtimeOf(job)) / cpus);
}
