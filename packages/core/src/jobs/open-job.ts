import type { Profile, SiteId } from '@intertie/protocol';
import type { Decision, Shortlist } from '../placement/decision.ts';
import type { DeadlineSigns } from '../prediction/calibration.ts';
import { type Features, featuresOf } from '../prediction/features.ts';
import type { Situation } from '../prediction/wait-history.ts';
import { IndexSet } from './index-set.ts';
import { type JobRecord, largestInputBytes, type Progress, type TaskInputs } from './job.ts';
import { isActive, type OpenTask, runningAttempt, votesOf } from './task.ts';

// Most jobs of a long queue have no task yet, so they share these until they do.
const NO_TASKS: ReadonlySet<OpenTask> = new Set();
const NO_TASKS_BY_INDEX: ReadonlyMap<number, OpenTask> = new Map();
const NO_SITES: readonly SiteId[] = [];

/** A job's waiting tasks that are alike for placement: they avoid the same sites. */
export class Lane {
  #loose: Set<OpenTask> | undefined;
  #atHome: Set<OpenTask> | undefined;
  lastDecision: Decision | undefined;
  /** The sites that its last look ruled out by their record. News of their gaps is nothing to it. */
  shunned = NO_SITES;
  /** As last predicted for home. It only orders the lanes. */
  runtimeMs = Number.MAX_SAFE_INTEGER;

  constructor(
    readonly job: OpenJob,
    readonly avoid: readonly SiteId[],
    /** Those of them that have given a result, and so can never give the next. */
    readonly voters: readonly SiteId[],
  ) {}

  /** Touched tasks that nothing holds, oldest first. */
  get loose(): ReadonlySet<OpenTask> {
    return this.#loose ?? NO_TASKS;
  }

  /** Waiting in the home back end, and offered nowhere. */
  get atHome(): ReadonlySet<OpenTask> {
    return this.#atHome ?? NO_TASKS;
  }

  /** Tasks that no back end holds. */
  get unheld(): number {
    return this.loose.size + (this.avoid.length === 0 ? this.job.untouched : 0);
  }

  /** Those of them that the job's concurrency and dependencies let out now. */
  get ready(): number {
    return Math.min(this.unheld, this.job.headroom);
  }

  get movable(): number {
    return this.job.progress.cancelled ? 0 : this.ready + this.atHome.size;
  }

  file(task: OpenTask, isLoose: boolean, isAtHome: boolean): void {
    if (isLoose) this.#loose ??= new Set();
    if (isAtHome) this.#atHome ??= new Set();
    if (this.#loose) include(this.#loose, task, isLoose);
    if (this.#atHome) include(this.#atHome, task, isAtHome);
  }
}

/** Indexes over a job's open tasks. */
class Filing {
  readonly tasks = new Map<number, OpenTask>();
  readonly laneOf = new Map<OpenTask, Lane>();
  readonly placed = new Set<OpenTask>();
  readonly running = new Set<OpenTask>();
}

/** A job in memory: its records, and indexes over its open tasks that follow from them. */
export class OpenJob {
  readonly indices: IndexSet;
  readonly features: Features;
  readonly inputBytes: number;
  /** The matchmaker's last answer, and what it rested on. */
  shortlist: { revision: number; home: Profile; list: Shortlist } | undefined;
  /** Set at its first look, and dropped once it has been learned from. Neither outlives a restart. */
  situation: Situation | undefined;
  deadlineSigns: DeadlineSigns | undefined;
  /** These are of the time since the gateway started. */
  hasLeftHome = false;
  hasSucceededAtHome = false;
  /** Under --verify: the sites whose results have been compared, and those of them that were outvoted though well rated. */
  comparisons: { voters: Set<SiteId>; dissenters: Set<SiteId> } | undefined;
  readonly firstLane = new Lane(this, NO_SITES, NO_SITES);
  #laterLanes: Map<string, Lane> | undefined;
  #filing: Filing | undefined;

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
    return this.#filing?.tasks ?? NO_TASKS_BY_INDEX;
  }

  get untouched(): number {
    return this.progress.cancelled ? 0 : this.progress.total - this.progress.touched;
  }

  /** A module whose turn has come, and which lacks only the outputs of those before it. */
  get isDueInputs(): boolean {
    return this.record.takes !== undefined && !this.progress.awaits?.length && !this.progress.cancelled;
  }

  /** A lone task's error should come back at once, so only a sweep that also runs elsewhere does. */
  get doubtsHome(): boolean {
    return this.progress.total > 1 && this.hasLeftHome && !this.hasSucceededAtHome;
  }

  get headroom(): number {
    if (this.progress.awaits?.length || this.record.takes) return 0;
    const placed = this.#filing?.placed.size ?? 0;
    return Math.max(0, (this.record.concurrency ?? Number.POSITIVE_INFINITY) - placed);
  }

  /** The lane of first attempts comes last. */
  get lanes(): Iterable<Lane> {
    return this.#laterLanes ? [...this.#laterLanes.values(), this.firstLane] : [this.firstLane];
  }

  laneFor(task: OpenTask | undefined): Lane {
    if (!task || task.avoid.length === 0) return this.firstLane;
    const voters = votesOf(task).map(({ site }) => site);
    const key = `${task.avoid.toSorted()} ${voters.toSorted()}`;
    this.#laterLanes ??= new Map();
    const lane = this.#laterLanes.get(key) ?? new Lane(this, [...task.avoid], voters);
    this.#laterLanes.set(key, lane);
    return lane;
  }

  inputsOf(index: number): TaskInputs {
    return this.taskInputs[this.indices.positionOf(index) ?? -1] ?? {};
  }

  /** The index of the task that `lane` would give out next. */
  nextIndex(lane: Lane): number | undefined {
    if (lane.ready === 0) return first(lane.atHome)?.index;
    return first(lane.loose)?.index ?? this.indices.at(this.progress.touched);
  }

  /** The task with this index, made on first use. Untouched tasks are only ever taken in order. */
  touch(index: number): OpenTask {
    const known = this.tasks.get(index);
    if (known) return known;
    this.progress.touched++;
    return { job: this.record.id, index, attempts: [], history: [], retriesUsed: 0, avoid: [] };
  }

  /** Files the task where its attempts say that it belongs. */
  file(task: OpenTask): void {
    const active = task.attempts.filter(isActive);
    const lane = this.laneFor(task);
    this.#filing ??= new Filing();
    const { tasks, laneOf, placed, running } = this.#filing;
    if (laneOf.get(task) !== lane) this.unfile(task);
    tasks.set(task.index, task);
    laneOf.set(task, lane);
    lane.file(task, active.length === 0, active.length === 1 && active[0]?.phase === 'queued');
    include(placed, task, active.length > 0);
    include(running, task, runningAttempt(task) !== undefined);
    this.progress.running = running.size;
  }

  unfile(task: OpenTask): void {
    if (!this.#filing) return;
    const { tasks, laneOf, placed, running } = this.#filing;
    laneOf.get(task)?.file(task, false, false);
    for (const index of [placed, running, laneOf]) index.delete(task);
    tasks.delete(task.index);
    this.progress.running = running.size;
  }
}

function first<Item>(items: ReadonlySet<Item>): Item | undefined {
  return items.values().next().value;
}

function include<Item>(set: Set<Item>, item: Item, wanted: boolean): void {
  if (wanted) set.add(item);
  else set.delete(item);
}
