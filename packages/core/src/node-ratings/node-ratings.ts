import type { Cause, Needs, Outcome } from '@intertie/protocol';
import type { Launch } from '../backend/backend.ts';
import { CAUSE_FACTS } from '../jobs/causes.ts';
import { isIncompatibility } from '../jobs/incompatibility.ts';
import { isFailedCopy, QUICK_FAILURE_MS } from '../jobs/verdict.ts';
import type { Evidence } from '../reputation/evidence.ts';
import { BoundedMap } from './bounded-map.ts';
import type { FailureStreak, NodeFailure } from './failure-streak.ts';
import { NodeRecord } from './node-record.ts';
import { NodeSpeeds } from './node-speeds.ts';
import { type NodeAbis, OldNodes, type TaskKeys } from './old-nodes.ts';

const MAX_NODES = 100_000;
const MAX_FAILED_TASKS = 10_000;
const MAX_FAILURES_PER_TASK = 8;
/** Nodes that differ by less than about a quarter count as equal, so that tasks are still packed. */
const COST_STEP = 0.25;
const NO_NODES: ReadonlySet<string> = new Set();

export type RatedTask = Partial<Pick<Launch, 'supplier' | 'owner' | 'attempt' | 'traced'>> & {
  needs?: Pick<Needs, 'programs'>;
};

/** Whether some node that takes tasks, other than these, could run the task. */
export type HasOther = (nodes: ReadonlySet<string>) => boolean;

export interface NodeStanding extends Evidence {
  /** The chance that a correct task succeeds on the node. */
  rating: number;
  /** The speed is above one if the node is faster than the site's other nodes. */
  speed: number;
  /** Set while the node is paused. */
  pause?: { forMs: number; failures: number; cause: Cause };
}

/**
 * Rates a site's own nodes. A failure counts against a node if the node clearly caused it, or if the task then
 * succeeded on another node. It does not count if the task failed in the same way on another node.
 */
export class NodeRatings {
  readonly #nodes = new BoundedMap<NodeRecord>(MAX_NODES);
  /** The nodes that have failed since their last success. A healthy site has none, so queries are cheap. */
  readonly #failing = new Map<string, NodeRecord>();
  readonly #failuresOf = new BoundedMap<NodeFailure[]>(MAX_FAILED_TASKS);
  readonly #speeds = new NodeSpeeds();
  readonly #oldNodes = new OldNodes();
  #settledAtMs = -Infinity;

  constructor(private readonly firstPauseMs: number) {}

  /** Until this time the answers may change with no new event, as pauses end. */
  get settledAtMs(): number {
    return this.#settledAtMs;
  }

  /** Lets a node that is being probed have one task at a time. */
  started(task: RatedTask, node: string, nowMs: number): void {
    for (const streak of this.#streaks(node, ownerOf(task))) {
      streak.onStart(nowMs);
      this.#settledAtMs = Math.max(this.#settledAtMs, streak.heldUntilMs);
    }
  }

  /** Learns from a task's end. Returns the outcome, with `nodeInDoubt` if another node should try the task first. */
  ended(
    task: RatedTask,
    node: string,
    outcome: Outcome,
    nowMs: number,
    hasOther: HasOther,
    abis: NodeAbis = () => [],
  ): Outcome {
    const { nodeInDoubt: _, ...plain } = outcome;
    for (const streak of this.#streaks(node, ownerOf(task))) streak.onEnd();
    if (isFailedCopy(task, outcome)) return plain;
    if (
      isIncompatibility(outcome) &&
      this.#oldNodes.onIncompatible(keysOf(task), node, outcome, abis, hasOther)
    )
      return { ...plain, nodeInDoubt: true };
    const kind = kindOf(outcome.cause);
    if (outcome.cause === 'completed') this.#succeeded(task, node, outcome.runtimeMs, nowMs);
    if (!kind || (kind === 'command' && outcome.runtimeMs >= QUICK_FAILURE_MS)) return plain;

    const isFirst = this.#failed(task, {
      node,
      owner: ownerOf(task),
      cause: outcome.cause,
      atMs: nowMs,
      counted: false,
    });
    const deservesAnother =
      kind === 'command' && isFirst && hasOther(new Set([node, ...this.#paused(nowMs)]));
    return deservesAnother ? { ...plain, nodeInDoubt: true } : plain;
  }

  /** The nodes that a task should avoid. Each reason applies only if it leaves the task somewhere to run. */
  nodesToAvoid(
    task: RatedTask,
    nowMs: number,
    hasOther: HasOther,
    abis: NodeAbis = () => [],
  ): ReadonlySet<string> {
    const programs = task.needs?.programs;
    const isHealthy = this.#failing.size === 0 && this.#failuresOf.size === 0;
    if (isHealthy && this.#oldNodes.isEmpty && !programs) return NO_NODES;
    const [owner, failures = []] = [ownerOf(task), this.#failuresOf.get(taskOf(task))];
    const last = failures.at(-1);
    const isHeld = (streak?: FailureStreak): boolean => (streak?.heldUntilMs ?? nowMs) > nowMs;
    const reasons = [
      ...this.#oldNodes.toAvoid(keysOf(task), programs, abis),
      failures.map(({ node }) => node),
      this.#failingNodes(({ faults }) => isHeld(faults)),
      this.#failingNodes((record) => isHeld(record.streakOf(owner))),
      // A second try on another broken node would put the blame on the user.
      last ? this.#failingNodes(({ faults }) => faults.failures.length > 0) : [],
      last && nowMs < last.atMs + QUICK_FAILURE_MS
        ? this.#failingNodes((record) => record.streakOf(owner)?.isLong === true)
        : [],
    ];
    let nodesToAvoid = NO_NODES;
    for (const nodes of reasons.filter(({ length }) => length > 0)) {
      const more = new Set([...nodesToAvoid, ...nodes]);
      if (hasOther(more)) nodesToAvoid = more;
    }
    return nodesToAvoid;
  }

  /** The paused nodes, unless no other node is left. */
  leftOut(nowMs: number, hasOther: HasOther): ReadonlySet<string> {
    const paused = new Set(this.#paused(nowMs));
    return paused.size > 0 && hasOther(paused) ? paused : NO_NODES;
  }

  /** The logarithm of the expected time to a success on the node, in whole steps. Lower is better. */
  cost(task: RatedTask, node: string, nowMs: number): number {
    const record = this.#nodes.get(node);
    if (!record) return 0;
    const steps = (this.#speeds.slowness(node, nowMs) - Math.log(record.rating(nowMs))) / COST_STEP;
    return Math.round(steps) + (record.streakOf(ownerOf(task)) ? 1 : 0);
  }

  standing(node: string, nowMs: number): NodeStanding {
    const record = this.#nodes.get(node) ?? new NodeRecord(this.firstPauseMs);
    const { failures, pausedUntilMs } = record.faults;
    const last = pausedUntilMs > nowMs ? failures.at(-1) : undefined;
    return {
      ...record.evidence(nowMs),
      rating: record.rating(nowMs),
      speed: Math.exp(-this.#speeds.slowness(node, nowMs)),
      pause: last && { forMs: pausedUntilMs - nowMs, failures: failures.length, cause: last.cause },
    };
  }

  #succeeded(task: RatedTask, node: string, runtimeMs: number, nowMs: number): void {
    this.#speeds.observe(jobOf(task), node, runtimeMs, nowMs);
    this.#update(node, ownerOf(task), (record) => record.succeed(ownerOf(task), nowMs));
    for (const failure of this.#failuresOf.get(taskOf(task)) ?? [])
      if (failure.node !== node)
        this.#update(failure.node, failure.owner, (record) => record.blame(failure, nowMs));
    this.#failuresOf.delete(taskOf(task));
  }

  /** Returns whether this is the task's first failure of that kind. */
  #failed(task: RatedTask, failure: NodeFailure): boolean {
    const { node, owner, cause, atMs } = failure;
    const earlier = this.#failuresOf.get(taskOf(task)) ?? [];
    const alike = earlier.filter((other) => kindOf(other.cause) === kindOf(cause));
    this.#failuresOf.set(taskOf(task), [...earlier, failure].slice(-MAX_FAILURES_PER_TASK));
    if (alike.some((other) => other.node !== node))
      for (const other of alike)
        this.#update(other.node, owner, (record) => record.clearFailure(other, atMs));
    else if (alike.length === 0)
      this.#update(node, owner, (record) =>
        kindOf(cause) === 'node' ? record.blame(failure, atMs) : record.suspect(failure),
      );
    this.#settledAtMs = Math.max(this.#settledAtMs, atMs + QUICK_FAILURE_MS);
    return alike.length === 0;
  }

  #update(node: string, owner: string, change: (record: NodeRecord) => void): void {
    const record = this.#nodes.get(node) ?? new NodeRecord(this.firstPauseMs);
    change(record);
    this.#nodes.set(node, record);
    if (record.isClean) this.#failing.delete(node);
    else this.#failing.set(node, record);
    for (const { heldUntilMs } of this.#streaks(node, owner))
      this.#settledAtMs = Math.max(this.#settledAtMs, heldUntilMs);
  }

  #streaks(node: string, owner: string): FailureStreak[] {
    const record = this.#failing.get(node);
    return [record?.faults, record?.streakOf(owner)].filter((streak) => streak !== undefined);
  }

  #paused(nowMs: number): string[] {
    return this.#failingNodes(({ faults }) => faults.pausedUntilMs > nowMs);
  }

  #failingNodes(applies: (record: NodeRecord) => boolean): string[] {
    return [...this.#failing].flatMap(([node, record]) => (applies(record) ? node : []));
  }
}

/** Classifies the failures that a broken node can cause. Evictions and exceeded limits are not among them. */
function kindOf(cause: Cause): 'node' | 'command' | undefined {
  const { blame } = CAUSE_FACTS[cause];
  if (blame === 'task-or-site') return 'command';
  return cause !== 'evicted' && (blame === 'site' || blame === 'site-before-start') ? 'node' : undefined;
}

function ownerOf({ supplier, owner }: RatedTask): string {
  return supplier?.kind === 'site' ? `${owner}@${supplier.site}` : `${owner}`;
}

function jobOf(task: RatedTask): string {
  return `${ownerOf(task)} ${task.attempt?.job}`;
}

function taskOf(task: RatedTask): string {
  return `${jobOf(task)} ${task.attempt?.task}`;
}

function keysOf(task: RatedTask): TaskKeys {
  return { job: jobOf(task), task: taskOf(task) };
}
