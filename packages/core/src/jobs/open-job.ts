import type { Profile, SiteId } from '@intertie/protocol';
import type { DeadlineFeatures } from '../prediction/calibration.ts';
import { type Features, featuresOf } from '../prediction/features.ts';
import type { WaitFeatures } from '../prediction/wait-history.ts';
import { getOrCreate } from '../util/collections.ts';
import type { Decision, Shortlist } from './decision.ts';
import { IndexSet } from './index-set.ts';
import { type JobRecord, largestInputBytes, type Progress, type TaskInputs } from './job.ts';
import { isActive, type OpenTask, runningAttempt, votesOf } from './task.ts';

// Most jobs in a long queue have no placed task yet, so they share these empty collections.
const NO_TASKS: ReadonlySet<OpenTask> = new Set();
const NO_TASKS_BY_INDEX: ReadonlyMap<number, OpenTask> = new Map();
const NO_SITES: readonly SiteId[] = [];

/**
 * The waiting tasks of one job that avoid the same sites, and that placement can therefore treat alike. A job has one
 * group for first attempts, and gains others only when tasks have failed or are being verified.
 */
export class PlacementGroup {
  #unplacedTasks: Set<OpenTask> | undefined;
  #atHome: Set<OpenTask> | undefined;
  lastDecision: Decision | undefined;
  /** The sites that were last ruled out by their reputation. New gaps at those sites cannot help this group. */
  distrustedSites = NO_SITES;
  /** The latest predicted runtime at home. It is used only to order the groups. */
  runtimeMs = Number.MAX_SAFE_INTEGER;
  /** Home was not among the group's possible sites at its last placement. */
  isPartnerOnly = false;
  /** Since when placement has tried in vain to send a peer one of its tasks. */
  stalledSinceMs: number | undefined;

  constructor(
    readonly job: OpenJob,
    readonly avoid: readonly SiteId[],
    /** Under --verify: the avoided sites that have given a result, and so may not give the next. */
    readonly voters: readonly SiteId[],
  ) {}

  get owner(): string {
    return this.job.record.work.owner;
  }

  /** Tasks that have been placed before and that no site holds now, oldest first. */
  get unplacedTasks(): ReadonlySet<OpenTask> {
    return this.#unplacedTasks ?? NO_TASKS;
  }

  /** Tasks that wait in the home back end, and have not been offered to any peer. */
  get atHome(): ReadonlySet<OpenTask> {
    return this.#atHome ?? NO_TASKS;
  }

  /** How many tasks no site holds, the job's untouched ones included. */
  get unplaced(): number {
    return this.unplacedTasks.size + (this.avoid.length === 0 ? this.job.untouched : 0);
  }

  /** How many unplaced tasks the job's concurrency and dependencies allow to be placed now. */
  get ready(): number {
    return Math.min(this.unplaced, this.job.headroom);
  }

  /** How many tasks could be offered to a peer now. */
  get movable(): number {
    return this.job.progress.cancelled ? 0 : this.ready + this.atHome.size;
  }

  track(task: OpenTask, isUnplaced: boolean, isAtHome: boolean): void {
    if (isUnplaced) this.#unplacedTasks ??= new Set();
    if (isAtHome) this.#atHome ??= new Set();
    if (this.#unplacedTasks) setMembership(this.#unplacedTasks, task, isUnplaced);
    if (this.#atHome) setMembership(this.#atHome, task, isAtHome);
  }
}

class TaskIndexes {
  readonly tasks = new Map<number, OpenTask>();
  readonly groupOf = new Map<OpenTask, PlacementGroup>();
  readonly placed = new Set<OpenTask>();
  readonly running = new Set<OpenTask>();
}

/** A job in memory: its records, and indexes over its open tasks that follow from them. */
export class OpenJob {
  readonly indices: IndexSet;
  readonly features: Features;
  readonly inputBytes: number;
  /** Caches the matchmaker's last answer, with the revision and the home profile for which it holds. */
  shortlist: { revision: number; home: Profile; list: Shortlist } | undefined;
  /** These two fields are set at the first placement, and cleared once the estimator has learned from them. */
  waitFeatures: WaitFeatures | undefined;
  deadlineFeatures: DeadlineFeatures | undefined;
  /** These three fields are not stored, so they cover only the time since the gateway started. */
  hasLeftHome = false;
  hasSucceededAtHome = false;
  succeededAt: Set<SiteId> | undefined;
  /** Under --verify: the sites whose results have been compared, and the well-rated ones that were outvoted. */
  comparisons: { voters: Set<SiteId>; dissenters: Set<SiteId> } | undefined;
  readonly firstGroup = new PlacementGroup(this, NO_SITES, NO_SITES);
  #laterGroups: Map<string, PlacementGroup> | undefined;
  #indexes: TaskIndexes | undefined;

  constructor(
    readonly record: JobRecord,
    readonly progress: Progress,
    readonly taskInputs: TaskInputs[],
  ) {
    this.indices = new IndexSet(record.indices);
    this.features = featuresOf(record.work);
    this.inputBytes = largestInputBytes(record, taskInputs);
  }

  get tasks(): ReadonlyMap<number, OpenTask> {
    return this.#indexes?.tasks ?? NO_TASKS_BY_INDEX;
  }

  /** How many of the job's tasks have never been placed, and so have no record. */
  get untouched(): number {
    return this.progress.cancelled ? 0 : this.progress.total - this.progress.touched;
  }

  get #awaitsInputs(): boolean {
    return this.record.takes !== undefined || this.record.refresh?.isDue === true;
  }

  /** The job's dependencies have ended, and it waits only to be given their outputs. */
  get needsInputsNow(): boolean {
    return this.#awaitsInputs && !this.progress.awaits?.length && !this.progress.cancelled;
  }

  /** Whether a failure at home may be home's fault. A job of one task is excluded, so its error is shown at once. */
  get doubtsHome(): boolean {
    return this.progress.total > 1 && this.hasLeftHome && !this.hasSucceededAtHome;
  }

  /** How many of the job's tasks some site holds. */
  get placed(): number {
    return this.#indexes?.placed.size ?? 0;
  }

  /** How many more of the job's tasks may be placed now. */
  get headroom(): number {
    if (this.progress.awaits?.length || this.#awaitsInputs) return 0;
    return Math.max(0, (this.record.concurrency ?? Infinity) - this.placed);
  }

  /** The group of first attempts comes last. */
  get groups(): Iterable<PlacementGroup> {
    return this.#laterGroups ? [...this.#laterGroups.values(), this.firstGroup] : [this.firstGroup];
  }

  groupFor(task: OpenTask | undefined): PlacementGroup {
    if (!task || task.avoid.length === 0) return this.firstGroup;
    const voters = votesOf(task).map(({ site }) => site);
    const key = `${task.avoid.toSorted()} ${voters.toSorted()}`;
    this.#laterGroups ??= new Map();
    return getOrCreate(this.#laterGroups, key, () => new PlacementGroup(this, [...task.avoid], voters));
  }

  inputsOf(index: number): TaskInputs {
    return this.taskInputs[this.indices.positionOf(index) ?? -1] ?? {};
  }

  /** The index of the group's next task to place. */
  nextIndex(group: PlacementGroup): number | undefined {
    if (group.ready === 0) return first(group.atHome)?.index;
    return first(group.unplacedTasks)?.index ?? this.indices.at(this.progress.touched);
  }

  /** Returns the task with this index, and creates it on first use. Untouched tasks must be taken in order. */
  touch(index: number): OpenTask {
    const known = this.tasks.get(index);
    if (known) return known;
    this.progress.touched++;
    return { job: this.record.id, index, attempts: [], history: [], retriesUsed: 0, avoid: [] };
  }

  /** Puts the task into the group and the indexes that match the state of its attempts. */
  track(task: OpenTask): void {
    const active = task.attempts.filter(isActive);
    const group = this.groupFor(task);
    this.#indexes ??= new TaskIndexes();
    const { tasks, groupOf, placed, running } = this.#indexes;
    if (groupOf.get(task) !== group) this.untrack(task);
    tasks.set(task.index, task);
    groupOf.set(task, group);
    group.track(task, active.length === 0, active.length === 1 && active[0]?.phase === 'queued');
    setMembership(placed, task, active.length > 0);
    setMembership(running, task, runningAttempt(task) !== undefined);
    this.progress.running = running.size;
  }

  untrack(task: OpenTask): void {
    if (!this.#indexes) return;
    const { tasks, groupOf, placed, running } = this.#indexes;
    groupOf.get(task)?.track(task, false, false);
    for (const index of [placed, running, groupOf]) index.delete(task);
    tasks.delete(task.index);
    this.progress.running = running.size;
  }
}

function first<Item>(items: ReadonlySet<Item>): Item | undefined {
  return items.values().next().value;
}

function setMembership<Item>(set: Set<Item>, item: Item, wanted: boolean): void {
  if (wanted) set.add(item);
  else set.delete(item);
}
