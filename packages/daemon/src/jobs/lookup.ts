import { UserError } from '@intertie/common';
import type { JobId } from '@intertie/core';
import {
  type AnyJob,
  type JobReader,
  ownerOf,
  type StoredJob,
  type StoredTask,
} from '../store/job-reader.ts';
import type { Caller } from '../users/caller.ts';
import { RequestError } from '../util/request-error.ts';

const SHOWN_RANGES = 5;

export function maySee({ user, isAdmin }: Caller, job: AnyJob): boolean {
  return isAdmin || user === ownerOf(job);
}

/** Whose jobs a listing covers. Undefined means everybody's. */
export function ownerToList({ user, isAdmin }: Caller, named: string | undefined): string | undefined {
  if (isAdmin) return named;
  if ((named ?? user) === user) return user;
  throw new RequestError('forbidden', "Only the site's administrator may list another user's jobs.");
}

/** Throws the same error for another user's job as for a job that does not exist. */
export async function findJob(reader: JobReader, caller: Caller, id: JobId | string): Promise<AnyJob> {
  const number = /^\d{1,12}$/.test(String(id)) ? Number(id) : undefined;
  const job = number === undefined ? undefined : await reader.anyJob(number);
  if (job && maySee(caller, job)) return job;
  const absence = job || number === undefined ? 'unknown' : await reader.whyAbsent(number);
  if (absence === 'removed') throw jobRemovedError(String(id));
  if (absence === 'not-restored')
    throw new RequestError(
      'gone',
      `This site was restored from a backup that is older than any job ${id}. If you submitted one, submit it again.`,
    );
  throw new RequestError(
    'not-found',
    `This site has no job ${JSON.stringify(String(id))}${caller.isAdmin ? '' : ' of yours'}. \`intertie jobs\` lists those that it has.`,
  );
}

/** Finds a plain job or a single module. A modular job as a whole has no task indices, files or stdin. */
export async function findPlainJob(reader: JobReader, caller: Caller, id: string): Promise<StoredJob> {
  const job = await findJob(reader, caller, id);
  if (!('modules' in job)) return job;
  throw new UserError(`Job ${job.record.id} is modular. Ask by the id of one of its modules.`);
}

export interface TaskRef {
  id: string;
  index: number;
}

export async function findTask(
  reader: JobReader,
  caller: Caller,
  ref: TaskRef,
): Promise<{ job: StoredJob; task: StoredTask }> {
  const job = await findPlainJob(reader, caller, ref.id);
  const task = await reader.task(job, ref.index);
  if (task) return { job, task };
  const { id, name, partOf, indices } = job.record;
  const which = partOf === undefined ? `Job ${id}` : `Module ${name} of job ${partOf}`;
  const ranges = indices
    .slice(0, SHOWN_RANGES)
    .map(([first, last, step]) =>
      first === last ? `${first}` : `${first}-${last}${step > 1 ? `:${step}` : ''}`,
    );
  const more = indices.length > SHOWN_RANGES ? ' and more' : '';
  throw new RequestError(
    'not-found',
    `${which} has no task ${ref.index}. Its indices are ${ranges.join(',')}${more}.`,
  );
}

export function jobRemovedError(id: string): RequestError {
  return new RequestError(
    'gone',
    `Job ${id} has been removed with its files, by \`intertie remove\` or because the site's retention.jobs had passed. To have its results again, submit it again.`,
  );
}
