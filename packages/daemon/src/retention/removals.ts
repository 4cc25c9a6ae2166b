import { setTimeout as sleep } from 'node:timers/promises';
import type { RemovalInfo, RemovalRequest } from '@intertie/api';
import type { JobId, KeepReason, Users } from '@intertie/core';
import { ADMIN } from '../config/secrets.ts';
import { findJob } from '../jobs/lookup.ts';
import { type JobReader, ownerOf } from '../store/job-reader.ts';
import type { UserUploads } from '../uploads/user-uploads.ts';
import type { Caller } from '../users/caller.ts';
import { RequestError } from '../util/request-error.ts';
import type { CleanupScheduler } from './cleanup-scheduler.ts';
import type { JobRemover } from './job-remover.ts';

/** On a site with many jobs, garbage collection takes longer than a user should wait for a reply. */
const MAX_COLLECTION_WAIT_MS = 5_000;

/** Carries out `intertie remove`. */
export class Removals {
  constructor(
    private readonly reader: JobReader,
    private readonly users: Users,
    private readonly remover: JobRemover,
    private readonly uploads: UserUploads,
    private readonly cleanup: CleanupScheduler,
  ) {}

  /** With `uploads`, also drops the caller's unused uploads and, for an administrator, those of removed users. */
  async remove(caller: Caller, { jobs = [], uploads }: RemovalRequest): Promise<RemovalInfo> {
    if (uploads) await this.uploads.abandon(caller.user);
    if (uploads && caller.isAdmin)
      await this.uploads.abandonAllBut((user) => user === ADMIN || this.users.roleOf(user) !== undefined);
    const outcome = await this.#removeJobs(caller, jobs);
    if (!uploads && outcome.removed.length === 0) return { ...outcome, swept: true };
    const timeout = sleep(MAX_COLLECTION_WAIT_MS, false, { ref: false });
    return { ...outcome, swept: await Promise.race([this.cleanup.collectNow(), timeout]) };
  }

  async #removeJobs(caller: Caller, ids: string[]): Promise<Omit<RemovalInfo, 'swept'>> {
    const refused: RemovalInfo['refused'] = [];
    const owners = new Map<JobId, string>();
    for (const id of new Set(ids)) {
      try {
        const job = await findJob(this.reader, caller, id);
        const { record } = job;
        if (!('partOf' in record) || record.partOf === undefined) owners.set(record.id, ownerOf(job));
        else refused.push({ id, reason: `Job ${id} is a module of job ${record.partOf}. Remove that one.` });
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
        refused.push({ id, reason: error.message });
      }
    }
    const kept = await this.remover.remove([...owners.keys()]);
    for (const [id, reason] of kept) refused.push({ id: String(id), reason: describeKeepReason(id, reason) });
    const removed = [...owners].filter(([id]) => !kept.has(id));
    await this.uploads.dropLeftOvers(new Set(removed.map(([, owner]) => owner)));
    return { removed: removed.map(([id]) => String(id)), refused };
  }
}

function describeKeepReason(id: JobId, reason: KeepReason): string {
  if (reason.kind === 'feeds')
    return `Job ${reason.job} has yet to take the outputs of job ${id}. Let it finish, or remove both.`;
  if (reason.kind === 'in-use') return `Job ${id} is being fetched or rerun. Try again when that is over.`;
  return `Job ${id} has not finished. Wait for it, or stop it with \`intertie cancel ${id}\`.`;
}
