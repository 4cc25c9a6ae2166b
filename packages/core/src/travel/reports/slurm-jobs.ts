// The gateway's record of each Slurm job that an agent has reported. A report is only a user's word, so it is bounded.

import { groupBy, sumBy, union } from 'es-toolkit';
import { timeKey } from '../../audit/entry.ts';
import type { Context } from '../../context/context.ts';
import type { JobId } from '../../jobs/job.ts';
import { COPY_LEASE_MS, type CopyRecord, type CopyTable } from './copy-table.ts';
import { copiesIn, type SlurmJobHistory } from './explanation.ts';
import type { TravelReport } from './report.ts';
import { groupTasks, type TaskGroup } from './task-groups.ts';
import type { TravelTotals } from './totals.ts';

/** A job of more groups loses the subjects of its reasons. News that would exceed another limit is not kept. */
const MAX = { groups: 100, ranges: 20_000, bytesPerUserAndDay: 64 * 2 ** 20 };

export interface SlurmJobRecord extends Omit<SlurmJobHistory, 'copies'> {
  owner: string;
  /** By the user's clock, but never later than the first report. */
  submittedAt: number;
  /** The day of the first report. */
  day: number;
  reportedAtUptimeMs: number;
  copies: JobId[];
  /** Where its delivered copies ran, and what they saved. A listing then needs to read no copy. */
  sites: string[];
  savedMs?: number;
}

export type SlurmJobArchive = {
  slurmJob: SlurmJobRecord;
  /** Leads to a key of `slurmJob`. */
  slurmJobIndex: string;
};

/** What the store holds of the jobs and the closed copies that some reports name. */
export interface EarlierRecords {
  jobs: Map<string, SlurmJobRecord | undefined>;
  copies: Map<JobId, CopyRecord | undefined>;
}

/** Slurm uses an id again when its numbers wrap round, so the time is part of the key. */
export function slurmJobKey(owner: string, { slurmId, submittedAt }: TravelReport): string {
  return `${slurmId}/${owner}/${timeKey(submittedAt)}`;
}

/** The index lists jobs by their time, once for their owner and once under "*". */
export function slurmIndexKeys(key: string, { owner, submittedAt }: SlurmJobRecord): string[] {
  return [owner, '*'].map((prefix) => `${prefix}/${timeKey(submittedAt)}/${key}`);
}

export class SlurmJobs {
  constructor(
    private readonly context: Context<SlurmJobArchive>,
    private readonly copies: CopyTable,
    private readonly totals: TravelTotals,
  ) {}

  /** The oldest report comes first. Calls for one user must not overlap, since each needs what the last has stored. */
  onReports(owner: string, reports: TravelReport[], earlier: EarlierRecords): void {
    for (const [key, ofJob] of Object.entries(groupBy(reports, (report) => slurmJobKey(owner, report)))) {
      const before = earlier.jobs.get(key);
      const record = this.#updated(
        before ?? this.#newRecord(owner, ofJob[0] as TravelReport),
        ofJob,
        earlier,
      );
      this.#store(key, before, record);
    }
  }

  /** A job whose agent has fallen silent has lost its copies, and so runs at home. */
  currentGroups({ groups, reportedAtUptimeMs }: SlurmJobRecord): TaskGroup[] {
    if (this.context.uptimeMs - reportedAtUptimeMs < COPY_LEASE_MS) return groups;
    const atHome = { state: 'home', reason: { kind: 'no-agent' } } as const;
    return groupTasks(groups.map((group) => (group.state === 'copying' ? { ...group, ...atHome } : group)));
  }

  #newRecord(owner: string, { slurmId, name, tasks, submittedAt }: TravelReport): SlurmJobRecord {
    return {
      owner,
      slurmId,
      name,
      isArray: tasks !== undefined,
      submittedAt: Math.min(submittedAt, this.context.now.wallMs),
      day: this.totals.today,
      reportedAtUptimeMs: 0,
      groups: [],
      copies: [],
      sites: [],
    };
  }

  #updated(before: SlurmJobRecord, reports: TravelReport[], earlier: EarlierRecords): SlurmJobRecord {
    const record = {
      ...before,
      name: reports.at(-1)?.name || before.name,
      reportedAtUptimeMs: this.context.uptimeMs,
    };
    const ids = new Set(before.copies);
    for (const reported of reports.flatMap(copiesIn)) {
      const { copy, isNewlyDelivered } =
        this.copies.onReport(record.owner, reported, earlier.copies.get(Number(reported.job))) ?? {};
      if (!copy) continue;
      if (copy.closed) earlier.copies.set(copy.id, copy);
      ids.add(copy.id);
      if (!isNewlyDelivered) continue;
      if (copy.site) record.sites = union(record.sites, [copy.site]);
      if (copy.savedMs !== undefined) record.savedMs = (record.savedMs ?? 0) + copy.savedMs;
    }
    let groups = groupTasks([...before.groups, ...reports]);
    if (groups.length > MAX.groups)
      groups = groupTasks(
        groups.map((group) => ({ ...group, reason: group.reason && { kind: group.reason.kind } })),
      );
    const isTooScattered = sumBy(groups, ({ tasks }) => tasks.length) > MAX.ranges;
    return { ...record, copies: [...ids], groups: isTooScattered ? before.groups : groups };
  }

  #store(key: string, before: SlurmJobRecord | undefined, record: SlurmJobRecord): void {
    const { owner, day } = record;
    const growth = Math.max(0, JSON.stringify(record).length - (before ? JSON.stringify(before).length : 0));
    if (growth > 0 && this.totals.bytesStoredToday(owner) + growth > MAX.bytesPerUserAndDay) return;
    this.totals.countStored(owner, growth);
    this.totals.countGroups(owner, day, before?.groups ?? [], -1);
    this.totals.countGroups(owner, day, record.groups, 1);
    this.context.put('slurmJob', key, record);
    for (const indexKey of slurmIndexKeys(key, record)) this.context.put('slurmJobIndex', indexKey, key);
  }
}
