import type { SlurmExplanation, SlurmJobInfo, TravelSummary } from '@intertie/api';
import { UserError } from '@intertie/common';
import {
  countTasks,
  explainSlurmJob,
  jobKey,
  type SlurmJobRecord,
  type SlurmJobs,
  type TaskCopy,
  type TravelTotals,
  worded,
} from '@intertie/core';
import { maxBy, uniq } from 'es-toolkit';
import pLimit from 'p-limit';
import type { Engine } from '../engine/engine.ts';
import { ownerToList } from '../jobs/lookup.ts';
import type { Store } from '../store/store.ts';
import type { Caller } from '../users/caller.ts';
import { RequestError } from '../util/request-error.ts';

const CONCURRENT_READS = 16;

/** Answers questions about the Slurm jobs that agents have reported. */
export class SlurmJobStatus {
  constructor(
    private readonly engine: Engine,
    private readonly store: Store,
    private readonly slurmJobs: SlurmJobs,
    private readonly totals: TravelTotals,
  ) {}

  /** The newest comes first. */
  async list(caller: Caller, { user, limit }: { user?: string; limit: number }): Promise<SlurmJobInfo[]> {
    const prefix = `${ownerToList(caller, user) ?? '*'}/`;
    const rows = await this.store.range('slurmJobIndex', {
      gte: prefix,
      lte: `${prefix}~`,
      reverse: true,
      limit,
    });
    const found = await pLimit(CONCURRENT_READS).map(rows, ([, key]) => this.store.get(['slurmJob'], key));
    return this.engine.read(() =>
      found.flatMap(({ slurmJob }) => (slurmJob ? this.#describe(slurmJob) : [])),
    );
  }

  async explain(
    caller: Caller,
    slurmId: string,
    { user, task }: { user?: string; task?: number },
  ): Promise<SlurmExplanation> {
    const record = await this.#find(slurmId, ownerToList(caller, user));
    const copies = await pLimit(CONCURRENT_READS).map(record.copies, (id) => this.#copy(id));
    const groups = await this.engine.read(() => this.slurmJobs.currentGroups(record));
    const explanation = explainSlurmJob({ ...record, groups, copies: copies.flat() }, task);
    return { ...explanation, owner: record.owner };
  }

  async summary(caller: Caller, user?: string): Promise<TravelSummary> {
    const owner = ownerToList(caller, user);
    return { user: owner ?? null, ...(await this.engine.read(() => this.totals.summary(owner))) };
  }

  /** Anybody can report any id, so an administrator is never silently given one user's word for another's. */
  async #find(slurmId: string, owner: string | undefined): Promise<SlurmJobRecord> {
    const prefix = owner === undefined ? `${slurmId}/` : `${slurmId}/${owner}/`;
    const [first, last] = await Promise.all(
      [false, true].map(async (reverse) => {
        const rows = await this.store.range('slurmJob', {
          gte: prefix,
          lte: `${prefix}~`,
          reverse,
          limit: 1,
        });
        return rows[0]?.[1];
      }),
    );
    if (!first || !last)
      throw new RequestError(
        'not-found',
        `No agent has reported a Slurm job ${slurmId}${owner ? ` of ${owner}` : ''}. \`intertie jobs --slurm\` lists those that the gateway knows.`,
      );
    const owners = uniq([first.owner, last.owner]);
    if (owners.length > 1)
      throw new UserError(
        `Both ${owners.join(' and ')} have reported a Slurm job ${slurmId}. Choose one with --user.`,
      );
    return last;
  }

  async #copy(id: number): Promise<TaskCopy[]> {
    const { openCopy, closedCopy: copy = openCopy } = await this.store.get(
      ['openCopy', 'closedCopy'],
      jobKey(id),
    );
    return copy ? [{ ...copy, job: String(id) }] : [];
  }

  #describe(record: SlurmJobRecord): SlurmJobInfo {
    const { slurmId, name, owner, isArray, sites, savedMs } = record;
    const groups = this.slurmJobs.currentGroups(record);
    const counts: SlurmJobInfo['counts'] = {};
    for (const group of groups) counts[group.state] = (counts[group.state] ?? 0) + countTasks(group);
    const reason = maxBy(
      groups.filter((group) => group.reason),
      countTasks,
    )?.reason;
    const submittedAt = new Date(record.submittedAt).toISOString();
    return {
      slurmId,
      name,
      owner,
      submittedAt,
      isArray,
      counts,
      sites,
      savedMs,
      reason: reason && worded(reason),
    };
  }
}
