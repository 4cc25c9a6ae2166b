import type { Gap, NodeClass, Outcome } from '@intertie/protocol';
import { minBy, sumBy } from 'es-toolkit';
import type { AttemptKey, Capacity } from '../backend/backend.ts';
import type { HasOther, NodeRatings } from '../node-ratings/node-ratings.ts';
import type { NodeAbis } from '../node-ratings/old-nodes.ts';
import { fits, least, minus, plannedMs } from '../resources/resources.ts';
import { isShortage } from './guest-limits.ts';
import { Node, type NodeSpec, type Plan } from './node.ts';
import { mergeGaps, NodeClasses } from './node-classes.ts';
import { ArrivalQueue, type Queue } from './queue.ts';
import { type SchedulerRequest, UNKNOWN_WAIT_MS } from './request.ts';

/**
 * With `predictions` the scheduler plans the site's own tasks by their expected runtimes, corrects those that they
 * outlive, and backfills the shortest first, after Tsafrir, Etsion and Feitelson. A guest is always
 * planned by its limit, since it must delay nobody. With `limits` every task is.
 */
export type Planning = 'limits' | 'predictions';

/**
 * Starts tasks in the order of a queue, each on one node, with EASY backfilling: a later task may
 * start early if it does not delay the first one that waits.
 */
export class EasyScheduler {
  #nodes = new Map<string, Node>();
  #openNodes: Node[] = [];
  #classes = new NodeClasses([]);
  readonly #nodeOf = new Map<AttemptKey, Node>();
  readonly #abis: NodeAbis = () => [...this.#nodes].map(([id, { spec }]) => [id, spec]);
  #waitingCpuMs = 0;
  #ownWaiting = 0;

  constructor(
    nodes: readonly NodeSpec[],
    private readonly queue: Queue = new ArrivalQueue(),
    private readonly planning: Planning = 'limits',
    /** Without ratings, all nodes are trusted equally. */
    private readonly ratings?: NodeRatings,
  ) {
    this.setNodes(nodes);
  }

  get nodeClasses(): NodeClass[] {
    return this.#classes.all;
  }

  setNodes(specs: readonly NodeSpec[]): void {
    this.#nodes = new Map(specs.map((spec) => [spec.id, this.#nodes.get(spec.id) ?? new Node(spec)]));
    for (const spec of specs) this.#nodes.get(spec.id)?.update(spec);
    this.#openNodes = [...this.#nodes.values()].filter(({ spec }) => !spec.closed);
    this.#classes = this.#classes.updated(specs);
  }

  get busyCpus(): number {
    return sumBy([...this.#nodes.values()], ({ spec, free }) => spec.cpus - free.cpus);
  }

  /** The id of the node that a task has been given, unless that has since closed. */
  openNodeOf(key: AttemptKey): string | undefined {
    const id = this.#nodeOf.get(key)?.spec.id;
    const spec = id === undefined ? undefined : this.#nodes.get(id)?.spec;
    return spec?.closed ? undefined : spec?.id;
  }

  enqueue(request: SchedulerRequest, nowMs: number): void {
    this.queue.add(request, nowMs);
    this.#waitingCpuMs += request.needs.cpus * request.expectedMs;
    if (!request.guest) this.#ownWaiting++;
  }

  /** Counts a task as running, whether or not there is room. It is for tasks that are found after a restart. */
  occupy(request: SchedulerRequest, sinceMs: number, nodeId?: string): void {
    const node = nodeId === undefined ? this.#openNodes[0] : this.#nodes.get(nodeId);
    if (node) this.#start(request, node, sinceMs);
  }

  remove(key: AttemptKey, nowMs: number, ranMs?: number): void {
    this.#dequeue(key);
    this.#nodeOf.get(key)?.release(key);
    if (this.#nodeOf.delete(key)) this.queue.ended(key, nowMs, ranMs);
  }

  /** Rates the node that a task ended on, and returns the outcome to report. Call before `remove`. */
  rate(request: SchedulerRequest, outcome: Outcome, nowMs: number): Outcome {
    const node = this.#nodeOf.get(request.key);
    if (isShortage(outcome)) node?.onShortage(request, nowMs);
    if (!this.ratings || !node) return outcome;
    return this.ratings.ended(request, node.spec.id, outcome, nowMs, this.#hasOtherFor(request), this.#abis);
  }

  /** Gives resources to every task that may start now, and returns their keys in order. */
  schedule(nowMs: number): AttemptKey[] {
    const granted: AttemptKey[] = [];
    let withRoom = this.queue.size > 0 ? this.#openNodes.filter(hasFreeCpus) : [];
    let plan: Plan | undefined;
    const tryToStart = (request: SchedulerRequest): boolean => {
      const forMs = this.#plannedMs(request);
      const node = this.#bestNode(request, withRoom, plan, nowMs, forMs);
      if (!node) return false;
      if (plan?.node === node && nowMs + forMs > plan.atMs) plan.spare = minus(plan.spare, request.needs);
      this.#start(request, node, nowMs);
      this.ratings?.started(request, node.spec.id, nowMs);
      granted.push(request.key);
      withRoom = withRoom.filter(hasFreeCpus);
      return true;
    };
    const behind: SchedulerRequest[] = [];
    for (const request of withRoom.length > 0 ? this.queue.inOrder(nowMs) : []) {
      if (withRoom.length === 0) break;
      if (plan && this.planning === 'predictions') behind.push(request);
      else if (!tryToStart(request)) plan ??= this.#planFor(request, nowMs);
    }
    for (const request of behind.sort((a, b) => backfillCost(a) - backfillCost(b))) tryToStart(request);
    return granted;
  }

  /**
   * Whether a guest could start in time without delaying the site's own tasks: it fits a gap now,
   * or only other guests wait. Ask after `schedule`, so that own tasks have had their turn.
   */
  admits(request: SchedulerRequest, startWithinMs: number, nowMs: number): boolean {
    const hasRoom =
      this.#bestNode(request, this.#openNodes, this.#plan(nowMs), nowMs, plannedMs(request)) !== undefined ||
      (startWithinMs > 0 &&
        this.#ownWaiting === 0 &&
        nodesOpenTo(request, this.#openNodes, nowMs).some((node) => node.canRun(request)) &&
        this.#waitMs(nowMs) <= startWithinMs);
    return this.queue.admits(request, hasRoom, nowMs);
  }

  /** The gaps that backfilling would fill now: what is free until the planned start, and what that start leaves. */
  gaps(nowMs: number, nodes = this.#inService(nowMs)): Gap[] {
    const withRoom = nodes.filter(hasFreeCpus);
    const plan = withRoom.length > 0 ? this.#plan(nowMs) : undefined;
    const gaps: Gap[] = [];
    for (const node of withRoom) {
      const { spec, free } = node;
      const untilPlanMs = plan?.node === node ? Math.floor(plan.atMs - nowMs) : undefined;
      const gap = this.#classes.gapOn(spec, free, untilPlanMs);
      if (gap) gaps.push(gap);
      // Others can tell that two gaps overlap only if their class has one node, so only then is a second one listed.
      if (!gap || plan?.node !== node || this.nodeClasses[gap.nodeClass]?.nodes !== 1) continue;
      const spare = this.#classes.gapOn(spec, least(free, plan.spare));
      if (spare) gaps.push(spare);
    }
    return withRoom.length > 1 ? mergeGaps(gaps) : gaps;
  }

  availability(nowMs: number): Pick<Capacity, 'gaps' | 'waitMs' | 'queueOpen'> {
    const queueOpen = this.#ownWaiting === 0 && this.#openNodes.some((node) => node.takesGuests(nowMs));
    return { gaps: this.gaps(nowMs), waitMs: Math.round(this.#waitMs(nowMs)), queueOpen };
  }

  /** Undefined while guests may use every node. */
  gapsForGuests(nowMs: number): Gap[] | undefined {
    const takesGuests = (node: Node): boolean => node.takesGuests(nowMs);
    if (this.#openNodes.every(takesGuests)) return undefined;
    return this.gaps(nowMs, this.#inService(nowMs).filter(takesGuests));
  }

  #hasOtherFor(request: SchedulerRequest): HasOther {
    return (ids) => this.#openNodes.some((node) => !ids.has(node.spec.id) && node.canRun(request));
  }

  /** The open nodes, less those that are left out for a while because they keep failing. */
  #inService(nowMs: number): readonly Node[] {
    const hasOther: HasOther = (ids) => this.#openNodes.some(({ spec }) => !ids.has(spec.id));
    return without(this.#openNodes, this.ratings?.leftOut(nowMs, hasOther));
  }

  #nodesTrustedWith(request: SchedulerRequest, nodes: readonly Node[], nowMs: number): readonly Node[] {
    return without(nodes, this.ratings?.nodesToAvoid(request, nowMs, this.#hasOtherFor(request), this.#abis));
  }

  /** Chooses the best rated node on which the task may start now, and among equals the fullest. */
  #bestNode(
    request: SchedulerRequest,
    nodes: readonly Node[],
    plan: Plan | undefined,
    nowMs: number,
    forMs: number,
  ): Node | undefined {
    const { ratings } = this;
    const open = nodesOpenTo(request, nodes, nowMs);
    const unrated = fullestNodeFor(request, open, plan, nowMs + forMs);
    if (!ratings || !unrated) return unrated;
    const possible = this.#nodesTrustedWith(request, open, nowMs).filter((node) =>
      fullestNodeFor(request, [node], plan, nowMs + forMs),
    );
    const costs = possible.map(({ spec }) => ratings.cost(request, spec.id, nowMs));
    const lowest = Math.min(...costs);
    const bestRated = possible.filter((_, at) => costs[at] === lowest);
    return fullestNodeFor(request, bestRated, plan, nowMs + forMs);
  }

  #start(request: SchedulerRequest, node: Node, sinceMs: number): void {
    this.#dequeue(request.key);
    node.occupy(request, sinceMs, this.#plannedMs(request));
    this.#nodeOf.set(request.key, node);
    this.queue.started(request, sinceMs);
  }

  #plannedMs(request: SchedulerRequest): number {
    if (this.planning === 'limits' || request.guest) return plannedMs(request);
    return Math.min(request.expectedMs, request.timeLimitMs ?? request.expectedMs);
  }

  #dequeue(key: AttemptKey): void {
    const request = this.queue.delete(key);
    if (!request) return;
    if (!request.guest) this.#ownWaiting--;
    this.#waitingCpuMs =
      this.queue.size === 0 ? 0 : this.#waitingCpuMs - request.needs.cpus * request.expectedMs;
  }

  /** Plans the start of the first waiting task that an open node can run. A task that no open node can run delays nobody. */
  #plan(nowMs: number): Plan | undefined {
    for (const request of this.queue.inOrder(nowMs)) {
      const plan = this.#planFor(request, nowMs);
      if (plan) return plan;
    }
    return undefined;
  }

  #planFor(request: SchedulerRequest, nowMs: number): Plan | undefined {
    const open = nodesOpenTo(request, this.#openNodes, nowMs);
    const able = this.#nodesTrustedWith(request, open, nowMs).filter((node) => node.canRun(request));
    const plans = able.map((node) => node.planFor(request, nowMs));
    return minBy(plans, ({ atMs }) => atMs);
  }

  /** The time until the next task ends, plus the time that all nodes together need for the waiting work. */
  #waitMs(nowMs: number): number {
    if (this.#openNodes.length === 0) return UNKNOWN_WAIT_MS;
    let [nextEndMs, cpus] = [Number.POSITIVE_INFINITY, 0];
    for (const node of this.#inService(nowMs)) {
      nextEndMs = Math.min(nextEndMs, node.nextEndMs(nowMs));
      cpus += node.spec.cpus;
    }
    return nextEndMs - nowMs + this.#waitingCpuMs / cpus;
  }
}

/** The shortest task is backfilled first. A wide task keeps several narrow ones out, so its width counts a little too. */
function backfillCost({ expectedMs, needs }: SchedulerRequest): number {
  return expectedMs * Math.sqrt(needs.cpus);
}

function without(nodes: readonly Node[], ids: ReadonlySet<string> | undefined): readonly Node[] {
  return ids?.size ? nodes.filter(({ spec }) => !ids.has(spec.id)) : nodes;
}

function nodesOpenTo({ guest }: SchedulerRequest, nodes: readonly Node[], nowMs: number): readonly Node[] {
  return guest ? nodes.filter((node) => node.takesGuests(nowMs)) : nodes;
}

function hasFreeCpus({ free }: Node): boolean {
  return free.cpus > 0;
}

/** The fullest node on which the task may start now, which leaves the emptier ones to wider tasks. */
function fullestNodeFor(
  request: SchedulerRequest,
  nodes: readonly Node[],
  plan: Plan | undefined,
  untilMs: number,
): Node | undefined {
  let fullest: Node | undefined;
  for (const node of nodes) {
    if (!fits(request.needs, node.free) || !node.canRun(request)) continue;
    const delaysPlan = plan?.node === node && untilMs > plan.atMs && !fits(request.needs, plan.spare);
    if (!delaysPlan && (!fullest || node.free.cpus < fullest.free.cpus)) fullest = node;
  }
  return fullest;
}
