// The gateway's record of each copy: where it went, what it cost, and what its agent made of it.

import type { AuditEntry } from '../../audit/entry.ts';
import type { Context } from '../../context/context.ts';
import type { StoredMap } from '../../context/stored-map.ts';
import type { Cancellation } from '../../handoff/cancellation.ts';
import { type JobId, jobKey } from '../../jobs/job.ts';
import type { JobTable } from '../../jobs/job-table.ts';
import type { OpenJob } from '../../jobs/open-job.ts';
import { mayHaveStarted } from '../../jobs/task.ts';
import type { Members } from '../../membership/members.ts';
import type { TaskCopy } from './explanation.ts';
import type { TravelTotals } from './totals.ts';

/** A copy that no report has named for this long is dropped, since nobody is left to deliver its result. */
export const COPY_LEASE_MS = 600_000;

export interface CopyRecord extends Omit<TaskCopy, 'job'> {
  id: JobId;
  owner: string;
  cpuMs: number;
  /** Its fate is only the gateway's guess. A Slurm job delivers a result that is staged, even with no agent. */
  hasLapsed?: boolean;
  /** Set once it has ended and its fate is known. */
  closed?: { day: number; atUptimeMs: number };
}

export type CopyArchive = { closedCopy: CopyRecord };

export class CopyTable {
  constructor(
    private readonly context: Context<CopyArchive>,
    private readonly jobs: JobTable,
    private readonly members: Members,
    private readonly cancellation: Cancellation,
    private readonly totals: TravelTotals,
    private readonly open: StoredMap<CopyRecord>,
  ) {
    // Agents could not report while the gateway was down, so each lease starts afresh.
    for (const copy of open.values()) this.#renew(copy);
  }

  /** Whether its files may still be needed. */
  isOpen(id: JobId): boolean {
    return this.open.has(jobKey(id));
  }

  onJobChanged({ record: { id, work }, progress, tasks }: OpenJob): void {
    if (!work.traced) return;
    const known = this.open.get(jobKey(id));
    if (!known && progress.finishedAt !== undefined) return;
    const copy = known ?? { id, owner: work.owner, task: 0, sent: [], cpuMs: 0 };
    if (!known) this.#renew(copy);
    for (const { site } of [...tasks.values()].flatMap(({ attempts }) => attempts.filter(mayHaveStarted)))
      noteSite(copy, this.members.nameOf(site), true);
    this.#save(copy);
  }

  /** The audit trail has an entry for each partner that could read a job's files, whether or not it ran the job. */
  onAuditEntry({ job, siteName, cause, cpus, ranMs }: AuditEntry): void {
    const copy = cause !== 'files-listed' && this.open.get(jobKey(job));
    if (!copy) return;
    noteSite(copy, siteName, ranMs !== undefined);
    copy.cpuMs += cpus * (ranMs ?? 0);
    this.open.set(jobKey(job), copy);
  }

  /**
   * Takes an agent's word on a copy, and returns the copy's record. Undefined if the copy is not that user's.
   * `closed` is the stored record of a copy that is no longer open.
   */
  onReport(
    owner: string,
    { job, task, sent, fate, savedMs, isLowerBound }: TaskCopy,
    closed?: CopyRecord,
  ): { copy: CopyRecord; isNewlyDelivered: boolean } | undefined {
    const copy = this.open.get(jobKey(Number(job))) ?? closed;
    if (copy?.owner !== owner) return undefined;
    if (copy.fate && !copy.hasLapsed) return { copy, isNewlyDelivered: false };
    this.#count(copy, -1);
    Object.assign(copy, { task, sent }, fate && { fate, savedMs, isLowerBound, hasLapsed: undefined });
    this.#count(copy, 1);
    if (!copy.fate) this.#renew(copy);
    this.#stopIfDecided(copy);
    return { copy, isNewlyDelivered: fate?.kind === 'delivered' };
  }

  #renew(copy: CopyRecord): void {
    this.context.after(timerOf(copy), COPY_LEASE_MS, () => {
      if (!copy.fate)
        Object.assign(copy, { fate: { kind: 'dropped', reason: { kind: 'no-agent' } }, hasLapsed: true });
      this.#stopIfDecided(copy);
    });
  }

  #stopIfDecided(copy: CopyRecord): void {
    const job = this.jobs.get(copy.id);
    if (job && copy.fate) this.cancellation.cancel(job);
    this.#save(copy);
  }

  #save(copy: CopyRecord): void {
    const key = jobKey(copy.id);
    if (!copy.closed && copy.fate && !this.jobs.get(copy.id)) {
      copy.closed = { day: this.totals.today, atUptimeMs: this.context.uptimeMs };
      this.#count(copy, 1);
      this.open.delete(key);
      this.context.timers.clear(timerOf(copy));
    }
    if (copy.closed) this.context.put('closedCopy', key, copy);
    else this.open.set(key, copy);
  }

  #count({ owner, closed, fate, cpuMs, savedMs }: CopyRecord, sign: 1 | -1): void {
    if (closed && fate) this.totals.countCopy(owner, closed.day, { fate: fate.kind, cpuMs, savedMs }, sign);
  }
}

/** `site` is where it last ran, or else the first partner that was given its files. */
function noteSite(copy: CopyRecord, name: string, hasRun: boolean): void {
  const all = new Set([copy.site ?? name, ...(copy.alsoSentTo ?? []), name]);
  if (hasRun || copy.site === undefined) copy.site = name;
  all.delete(copy.site);
  copy.alsoSentTo = all.size > 0 ? [...all] : undefined;
}

function timerOf({ id }: CopyRecord): string {
  return `copy-lease/${id}`;
}
