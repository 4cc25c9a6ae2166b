// Says what has become of each task of one submission, and which of that is news.

import { chunk } from 'es-toolkit';
import { getOrCreate } from '../../util/collections.ts';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { Saving, TravelReport } from '../reports/report.ts';
import { hasYetToStart, type QueueEntry } from './queue-entry.ts';
import { isBeingDelivered, type TaskRecord } from './task-record.ts';
import type { WatchedJob } from './watched-job.ts';

const RANGES_PER_REPORT = 1_000;

const FINAL_STATES: TravelReport['state'][] = ['travelled', 'home', 'cancelled'];

type Standing = Pick<TravelReport, 'state' | 'reason' | 'copies' | keyof Saving>;

export class JobReports {
  /** What was last reported of each task, by index. Tasks that have fared alike share one object. */
  readonly #reported: (Standing | undefined)[] = [];
  readonly #shared = new Map<string, Standing>();
  /** The listing on which this agent's last report rested. */
  #lastEntries: (QueueEntry | undefined)[] = [];
  #name: string;

  constructor(
    private readonly job: WatchedJob,
    earlier: TravelReport[],
  ) {
    this.#name = earlier[0]?.name ?? job.submission.name;
    job.isArray ||= earlier.some(({ tasks }) => tasks);
    for (const { tasks = [[0, 0]], state, reason, copies, savedMs, isLowerBound } of earlier) {
      const standing =
        copies.length > 0 ? { state, reason, copies, savedMs, isLowerBound } : this.#plain(state, reason);
      for (const [first = 0, last = 0] of tasks)
        for (let index = first; index <= last; index++) this.#reported[index] = standing;
    }
  }

  /** Reports the tasks that have fared otherwise since the last call. */
  takeNews(): TravelReport[] {
    const { entries, sample } = this.job;
    this.#name = sample?.name ?? this.#name;
    const changed: number[] = [];
    const count = Math.max(entries.length, this.#reported.length, 1);
    for (let index = 0; index < count; index++) {
      const before = this.#reported[index];
      if (!before && !entries[index] && (this.job.isArray || index > 0)) continue;
      const isGone = !entries[index] && !this.#lastEntries[index];
      if (isGone && before && FINAL_STATES.includes(before.state) && !this.job.records.get(index)?.copy)
        continue;
      const standing = this.#standingAt(index, before);
      if (standing === before || JSON.stringify(standing) === JSON.stringify(before)) continue;
      this.#reported[index] = standing;
      changed.push(index);
    }
    this.#lastEntries = entries;
    return this.of(changed);
  }

  all(): TravelReport[] {
    return this.of(this.#reported.keys());
  }

  /** `indices` must ascend. */
  of(indices: Iterable<number>): TravelReport[] {
    const groups = new Map<Standing, [number, number][]>();
    for (const index of indices) {
      const standing = this.#reported[index];
      if (!standing) continue;
      const ranges = getOrCreate(groups, standing, () => []);
      const last = ranges.at(-1);
      if (last?.[1] === index - 1) last[1] = index;
      else ranges.push([index, index]);
    }
    const { slurmId, submittedAt } = this.job.submission;
    return [...groups].flatMap(([standing, ranges]) =>
      chunk(ranges, RANGES_PER_REPORT).map((tasks) => ({
        slurmId,
        tasks: this.job.isArray ? tasks : undefined,
        name: this.#name,
        submittedAt,
        ...standing,
      })),
    );
  }

  #standingAt(index: number, before: Standing | undefined): Standing {
    const record = this.job.records.get(index);
    const state = this.#stateAt(index, record, before);
    const reason = this.#reasonAt(index, state, record, before);
    const { pastCopies = [], copy, travelled } = record ?? {};
    const copies = [
      ...pastCopies,
      ...(copy?.job ? [{ job: copy.job, site: copy.site, sent: copy.prepared?.sent ?? [] }] : []),
    ];
    return copies.length > 0 ? { state, reason, copies, ...travelled } : this.#plain(state, reason);
  }

  #stateAt(index: number, record: TaskRecord | undefined, before: Standing | undefined): Standing['state'] {
    const { entries, submission, isGivenUp } = this.job;
    const [entry, last] = [entries[index], this.#lastEntries[index]];
    if (record?.copy && record.copy.step !== 'preparing')
      return isBeingDelivered(record.copy) ? 'delivering' : 'copying';
    if (hasYetToStart(entry))
      return submission.keptHome || isGivenUp || record?.givenUpUnder !== undefined ? 'home' : 'waiting';
    if (record?.travelled) return 'travelled';
    if (entry?.phase === 'running') return 'home';
    if (before && (!last || last.phase === 'ended') && FINAL_STATES.includes(before.state))
      return before.state;
    // Slurm lists a task that has run for some minutes more, but not one that was cancelled out of an array.
    const isCancelled = entry
      ? entry.state === 'CANCELLED' && entry.ranMs === 0
      : last !== undefined || this.job.isRestCancelled;
    return isCancelled && last?.phase !== 'running' ? 'cancelled' : 'home';
  }

  #reasonAt(
    index: number,
    state: Standing['state'],
    record: TaskRecord | undefined,
    before: Standing | undefined,
  ): HomeReason | undefined {
    const { entries, submission, delay, isGivenUp } = this.job;
    const entry = entries[index];
    if (state !== 'waiting' && state !== 'home') return undefined;
    const lasting = submission.keptHome ?? (record?.givenUpUnder === undefined ? undefined : record.reason);
    if (lasting) return lasting;
    if (entry && hasYetToStart(entry)) {
      if (isGivenUp || this.job.isEligible(index)) return delay ?? record?.reason;
      return entry.phase === 'unexamined' ? undefined : { kind: 'not-eligible', subject: entry.reason };
    }
    if (before?.state === 'home') return before.reason;
    if (!entry) return { kind: 'no-agent' };
    const last = before?.reason?.kind === 'not-eligible' ? undefined : before?.reason;
    return record?.reason ?? last ?? { kind: 'started-at-once' };
  }

  #plain(state: Standing['state'], reason: HomeReason | undefined): Standing {
    const key = `${state} ${reason?.kind} ${reason?.subject}`;
    return getOrCreate(this.#shared, key, () => ({ state, reason, copies: [] }));
  }
}
