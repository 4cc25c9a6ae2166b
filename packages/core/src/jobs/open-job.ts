import type { Profile, SiteId } from '@intertie/protocol';
import type { Decision, Shortlist } from '../placement/decision.ts';
import type { DeadlineSigns } from '../prediction/calibration.ts';
import { type Features, featuresOf } from '../prediction/features.ts';
import type { Situation } from '../prediction/wait-history.ts';
import { IndexSet } from './index-set.ts';
import { type JobRecord, largestInputBytes, type Progress, type TaskInputs } from './job.ts';
import { isActive, type OpenTask, runningAttempt, votesOf } from './task.ts';

/** A job's waiting tasks that are alike for placement: they avoid the same sites. */
export class Lane {
  /** Touched tasks that nothing holds, oldest first. */
  readonly loose = new Set<OpenTask>();
  /** Waiting in the home back end, and offered nowhere. */
  readonly atHome = new Set<OpenTask>();
  lastDecision: Decision | undefined;
  /** The sites that its last look ruled out by their record. News of their gaps is nothing to it. */
  shunned: readonly SiteId[] = [];
  /** As last predicted for home. It only orders the lanes. */
  runtimeMs = Number.MAX_SAFE_INTEGER;

  constructor(
    readonly job: OpenJob,
    readonly avoid: readonly SiteId[],
    /** Those of them that have given a result, and so can never give the next. */
    readonly voters: readonly SiteId[],
  ) {}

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
  readonly tasks = new Map<number, OpenTask>();
  /** These are of the time since the gateway started. */
  hasLeftHome = false;
  hasSucceededAtHome = false;
  /** Under --verify: the sites whose results have been compared, and those of them that were outvoted though well rated. */
  comparisons: { voters: Set<SiteId>; dissenters: Set<SiteId> } | undefined;
  readonly firstLane = new Lane(this, [], []);
  readonly #lanes = new Map<string, Lane>();
  readonly #laneOf = new Map<OpenTask, Lane>();
  readonly #placed = new Set<OpenTask>();
  readonly #running = new Set<OpenTask>();

  constructor(
    readonly record: JobRecord,
    readonly progress: Progress,
    readonly taskInputs: TaskInputs[],
  ) {
    this.indices = new IndexSet(record.indices);
    this.features = featuresOf(record.work);
    this.inputBytes = largestInputBytes(record, taskInputs);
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
    return Math.max(0, (this.record.concurrency ?? Number.POSITIVE_INFINITY) - this.#placed.size);
  }

  /** The lane of first attempts comes last. */
  get lanes(): Iterable<Lane> {
    return this.#lanes.size === 0 ? [this.firstLane] : [...this.#lanes.values(), this.firstLane];
  }

  laneFor(task: OpenTask | undefined): Lane {
    if (!task || task.avoid.length === 0) return this.firstLane;
    const voters = votesOf(task).map(({ site }) => site);
    const key = `${task.avoid.toSorted()} ${voters.toSorted()}`;
    const lane = this.#lanes.get(key) ?? new Lane(this, [...task.avoid], voters);
    this.#lanes.set(key, lane);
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
    if (this.#laneOf.get(task) !== lane) this.unfile(task);
    this.tasks.set(task.index, task);
    this.#laneOf.set(task, lane);
    include(lane.loose, task, active.length === 0);
    include(lane.atHome, task, active.length === 1 && active[0]?.phase === 'queued');
    include(this.#placed, task, active.length > 0);
    include(this.#running, task, runningAttempt(task) !== undefined);
    this.progress.running = this.#running.size;
  }

  unfile(task: OpenTask): void {
    const lane = this.#laneOf.get(task);
    for (const set of [lane?.loose, lane?.atHome, this.#placed, this.#running, this.#laneOf])
      set?.delete(task);
    this.tasks.delete(task.index);
    this.progress.running = this.#running.size;
  }
}

function first<Item>(items: Set<Item>): Item | undefined {
  return items.values().next().value;
}

function include<Item>(set: Set<Item>, item: Item, wanted: boolean): void {
  if (wanted) set.add(item);
  else set.delete(item);
}
