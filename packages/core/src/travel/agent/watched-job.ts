import type { Instant } from '../../util/clock.ts';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { SlurmSubmission } from '../submission/submission.ts';
import { hasYetToStart, type QueueEntry } from './queue-entry.ts';
import { newTaskRecord, type TaskRecord } from './task-record.ts';
import type { Script } from './track-records.ts';

/** The agent stays this long for a job that runs at home, so as to learn its script's runtime. */
export const WATCHED_RUN_MS = 600_000;

/** What the agent knows of one submission. An untouched task of an array costs only a slot in `entries`. */
export class WatchedJob {
  /** How Slurm last listed each task, by index. A job that is no array has the index zero. */
  entries: (QueueEntry | undefined)[] = [];
  readonly records = new Map<number, TaskRecord>();
  /** Those of the records that have a copy. */
  readonly copied = new Set<TaskRecord>();
  /** The next listing will be the first that tells of it. */
  isUnlisted = true;
  /** Any of its entries, or the last that there was. */
  sample?: QueueEntry;
  isArray = false;
  /** The tasks that its array had not split off were cancelled. */
  isRestCancelled = false;
  throttle?: number;
  /** How many tasks run at home, and how many wait for resources. */
  running = 0;
  waiting = 0;
  /** Some task has yet to start, or the job has yet to be listed. */
  isPending = true;
  #hasYoungRun = false;
  /** Since when some of its tasks have waited, and since when Slurm has said that the next is about to start. */
  waitingSinceMs?: number;
  dueSinceMs?: number;
  /** Why no copy of it is made for now. It lapses at `untilMs`, or when the rules or the job's request change. */
  refusal?: { reason: HomeReason; untilMs: number; request: string };
  /** Why the next task is not copied just now. */
  delay?: HomeReason;
  /** The delay will last until the user changes something. */
  isGivenUp = false;
  /** What the last snapshot cost, so that no other is taken while that would not pay. */
  lastCost?: { transferMs: number; partnerWaitMs: number; untilMs: number };
  /** How many copies in a row got no further than their preparation. */
  futileAttempts = 0;
  /** When the snapshot that its tasks may share was begun. */
  snapshotAtMs?: number;
  /** A shared snapshot has lacked a task's files. */
  needsOwnSnapshots = false;
  /** Tasks dropped for good since the last that was accepted. */
  dropsInARow = 0;
  /** Its reports may be out of date. */
  hasChanged = true;

  constructor(
    readonly submission: SlurmSubmission,
    records: TaskRecord[],
    readonly seenAtMs: number,
  ) {
    for (const record of records) {
      this.records.set(record.index, record);
      if (record.copy) this.copied.add(record);
      this.throttle ??= record.copy?.prepared?.throttle;
    }
  }

  get script(): Script {
    return { scriptKey: this.submission.scriptKey, workDir: this.sample?.workDir ?? '' };
  }

  get needsWatching(): boolean {
    return this.isUnlisted || (!this.submission.keptHome && (this.isPending || this.#hasYoungRun));
  }

  /** Home runs its tasks one after another, and will not come to the last for at least two more rounds. */
  get isInProgressAtHome(): boolean {
    return this.throttle === undefined && this.running > 0 && this.waiting > 2 * this.running;
  }

  recordAt(index: number): TaskRecord {
    const { id, slurmId } = this.submission;
    const taskId = this.isArray ? `${slurmId}_${index}` : slurmId;
    const record = this.records.get(index) ?? newTaskRecord({ submissionId: id, taskId }, index);
    this.records.set(index, record);
    return record;
  }

  recordOf(taskId: string): TaskRecord | undefined {
    return this.records.get(Number(taskId.split('_')[1] ?? 0));
  }

  /** Slurm would start it if it had the resources, and if the agent had not put it off. */
  isEligible(index: number): boolean {
    const entry = this.entries[index];
    return entry?.phase === 'waiting' || this.isPutOff(index);
  }

  isPutOff(index: number): boolean {
    const { phase, eligibleAt = 0 } = this.entries[index] ?? {};
    return phase === 'deferred' && this.records.get(index)?.putOffUntil.includes(eligibleAt) === true;
  }

  /** The tasks that the array's %N lets run, lowest index first. Undefined if it has no limit. */
  withinThrottle(): number[] | undefined {
    if (this.throttle === undefined) return undefined;
    const indices: number[] = [];
    for (let at = 0; at < this.entries.length && this.running + indices.length < this.throttle; at++) {
      if (this.isEligible(at) || (hasYetToStart(this.entries[at]) && this.records.get(at)?.copy))
        indices.push(at);
    }
    return indices;
  }

  /** Takes in a listing, and returns the entries of the tasks that have ended since the last. */
  list(listed: QueueEntry[], now: Instant): Map<number, QueueEntry> {
    const before = this.entries;
    const ended = new Map<number, QueueEntry>();
    this.entries = [];
    [this.running, this.waiting, this.isPending, this.#hasYoungRun] = [0, 0, false, false];
    this.isArray ||= listed.some(({ tasks }) => tasks);
    for (const entry of listed) {
      this.sample = entry;
      // Slurm may list those as if they were one plain job.
      const isRest = this.isArray && !entry.tasks;
      this.isRestCancelled ||= isRest;
      if (isRest) continue;
      this.throttle = entry.throttle ?? this.throttle;
      this.isPending ||= hasYetToStart(entry);
      this.#hasYoungRun ||= entry.phase === 'running' && entry.ranMs < WATCHED_RUN_MS;
      for (const index of indicesOf(entry)) {
        const was = before[index]?.phase;
        this.entries[index] = entry;
        if (entry.phase === 'running') this.running++;
        if (entry.phase === 'waiting') this.waiting++;
        if (entry.phase === 'ended' && was && was !== 'ended') ended.set(index, entry);
        // A task must see what the jobs that it waited for have written.
        if (entry.phase === 'waiting' && was !== 'waiting') this.snapshotAtMs = undefined;
      }
    }
    const plans = listed.flatMap(({ phase, startsAt }) => (phase === 'waiting' && startsAt) || []);
    const isDue = plans.some((startsAt) => startsAt <= now.wallMs + 1_000);
    this.waitingSinceMs = this.waiting > 0 ? (this.waitingSinceMs ?? now.monotonicMs) : undefined;
    this.dueSinceMs = isDue ? (this.dueSinceMs ?? now.monotonicMs) : undefined;
    this.isUnlisted = false;
    this.hasChanged = true;
    return ended;
  }
}

function* indicesOf({ tasks = [[0, 0, 1]] }: QueueEntry): Generator<number> {
  for (const [first, last, step] of tasks) for (let index = first; index <= last; index += step) yield index;
}
