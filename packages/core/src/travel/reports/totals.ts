// Counts, for each user and day, how Slurm jobs have fared and what their copies have cost.

import { sum, sumBy } from 'es-toolkit';
import type { Context } from '../../context/context.ts';
import type { StoredMap } from '../../context/stored-map.ts';
import { DAY_MS } from '../../util/time.ts';
import type { HomeReason } from '../reasons/home-reason.ts';
import { type WordedReason, worded } from './explanation.ts';
import { countTasks, type TaskGroup } from './task-groups.ts';

/** The totals cover this many days, today included. That also bounds their table. */
const DAYS = 30;

type Fate = 'delivered' | 'dropped';

/** A task counts on the day of its job's first report, and a copy on the day that it was closed. */
export interface TravelDay {
  owner: string;
  day: number;
  travelled: number;
  home: Partial<Record<HomeReason['kind'], { tasks: number; latestSubject?: string }>>;
  copies: Record<Fate, { count: number; cpuMs: number }>;
  savedMs: number;
  /** How much the user's reports have added to the store. */
  storedBytes: number;
}

/** Each task of an array counts as one job. Those that still wait, or were cancelled while they did, do not count. */
export interface TravelSummary {
  days: number;
  jobs: number;
  /** Those that Slurm did not start at once. */
  waited: number;
  travelled: number;
  share: number | null;
  shareOfWaited: number | null;
  /** The commonest comes first. Each has the subject of one recent job. */
  reasons: (WordedReason & { jobs: number })[];
  savedMs: number;
  deliveredCopies: number;
  deliveredCpuMs: number;
  droppedCopies: number;
  droppedCpuMs: number;
}

export class TravelTotals {
  constructor(
    private readonly context: Context,
    private readonly days: StoredMap<TravelDay>,
  ) {}

  get today(): number {
    return Math.floor(this.context.now.wallMs / DAY_MS);
  }

  /** A sign of -1 takes back what was counted before. */
  countGroups(owner: string, day: number, groups: TaskGroup[], sign: 1 | -1): void {
    this.#change(owner, day, (totals) => {
      for (const group of groups) {
        const { state, reason } = group;
        if (state === 'travelled') totals.travelled += sign * countTasks(group);
        if (state !== 'home' || !reason) continue;
        const tasks = (totals.home[reason.kind]?.tasks ?? 0) + sign * countTasks(group);
        if (tasks > 0) totals.home[reason.kind] = { tasks, latestSubject: reason.subject };
        else delete totals.home[reason.kind];
      }
    });
  }

  countCopy(
    owner: string,
    day: number,
    copy: { fate: Fate; cpuMs: number; savedMs?: number },
    sign: 1 | -1,
  ): void {
    this.#change(owner, day, (totals) => {
      totals.copies[copy.fate].count += sign;
      totals.copies[copy.fate].cpuMs += sign * copy.cpuMs;
      totals.savedMs += sign * (copy.savedMs ?? 0);
    });
  }

  bytesStoredToday(owner: string): number {
    return this.days.get(keyOf(owner, this.today))?.storedBytes ?? 0;
  }

  countStored(owner: string, bytes: number): void {
    this.#change(owner, this.today, (totals) => {
      totals.storedBytes += bytes;
    });
  }

  /** With no owner, it covers all users. */
  summary(owner?: string): TravelSummary {
    const days = this.days
      .values()
      .filter((each) => this.#isCovered(each.day) && each.owner === (owner ?? each.owner))
      .sort((a, b) => a.day - b.day);
    const byKind = new Map<string, HomeReason & { jobs: number }>();
    for (const [kind, { tasks, latestSubject }] of days.flatMap(({ home }) => Object.entries(home))) {
      const jobs = (byKind.get(kind)?.jobs ?? 0) + tasks;
      byKind.set(kind, { kind: kind as HomeReason['kind'], subject: latestSubject, jobs });
    }
    const reasons = [...byKind.values()].map((reason) => ({ ...worded(reason), jobs: reason.jobs }));
    const travelled = sumBy(days, (day) => day.travelled);
    const jobs = travelled + sum(reasons.map((reason) => reason.jobs));
    const waited = jobs - (byKind.get('started-at-once')?.jobs ?? 0);
    return {
      days: DAYS,
      jobs,
      waited,
      travelled,
      share: jobs > 0 ? travelled / jobs : null,
      shareOfWaited: waited > 0 ? travelled / waited : null,
      reasons: reasons.sort((a, b) => b.jobs - a.jobs),
      savedMs: sumBy(days, (day) => day.savedMs),
      deliveredCopies: sumBy(days, ({ copies }) => copies.delivered.count),
      deliveredCpuMs: sumBy(days, ({ copies }) => copies.delivered.cpuMs),
      droppedCopies: sumBy(days, ({ copies }) => copies.dropped.count),
      droppedCpuMs: sumBy(days, ({ copies }) => copies.dropped.cpuMs),
    };
  }

  #isCovered(day: number): boolean {
    return day > this.today - DAYS;
  }

  #change(owner: string, day: number, change: (totals: TravelDay) => void): void {
    if (!this.#isCovered(day)) return;
    const totals = this.days.get(keyOf(owner, day)) ?? this.#begin(owner, day);
    change(totals);
    this.days.set(keyOf(owner, day), totals);
  }

  /** Each new row clears the old ones away. */
  #begin(owner: string, day: number): TravelDay {
    for (const old of this.days.values())
      if (!this.#isCovered(old.day)) this.days.delete(keyOf(old.owner, old.day));
    const copies = { delivered: { count: 0, cpuMs: 0 }, dropped: { count: 0, cpuMs: 0 } };
    return { owner, day, travelled: 0, home: {}, copies, savedMs: 0, storedBytes: 0 };
  }
}

function keyOf(owner: string, day: number): string {
  return `${day}/${owner}`;
}
