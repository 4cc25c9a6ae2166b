import { ApiError } from '@intertie/api';
import type { JobId } from '@intertie/core';
import type { AnyJob, JobReader, StoredJob, StoredTask } from '../store/job-reader.ts';
import { type Caller, maySee } from '../users/caller.ts';

const SHOWN_RANGES = 5;

type Asked<Params = unknown> = Caller & { params: { id: string } & Params };

/** Another user's job gets the same answer as none at all. */
export async function jobWithId(reader: JobReader, id: JobId | string, caller: Caller): Promise<AnyJob> {
  const number = /^\d{1,12}$/.test(String(id)) ? Number(id) : undefined;
  const job = number === undefined ? undefined : await reader.anyJob(number);
  if (job && maySee(caller, job)) return job;
  const absence = job || number === undefined ? 'unknown' : await reader.absence(number);
  if (absence === 'removed') throw removedError(String(id));
  if (absence === 'not-restored')
    throw new ApiError(
      410,
      `This site was restored from a backup that is older than any job ${id}. If you submitted one, submit it again.`,
    );
  throw new ApiError(
    404,
    `This site has no job ${JSON.stringify(String(id))}${caller.isAdmin ? '' : ' of yours'}. \`intertie jobs\` lists those that it has.`,
  );
}

export function anyJobOf(reader: JobReader, asked: Asked): Promise<AnyJob> {
  return jobWithId(reader, asked.params.id, asked);
}

/** For what only a plain job or a single module can answer. */
export async function jobOf(reader: JobReader, asked: Asked): Promise<StoredJob> {
  const job = await anyJobOf(reader, asked);
  if (!('modules' in job)) return job;
  throw new ApiError(400, `Job ${job.record.id} is modular. Ask by the id of one of its modules.`);
}

export async function taskOf(
  reader: JobReader,
  request: Asked<{ index: number }>,
): Promise<{ job: StoredJob; task: StoredTask }> {
  const job = await jobOf(reader, request);
  const { index } = request.params;
  const task = await reader.task(job, index);
  if (task) return { job, task };
  const { id, name, partOf, indices } = job.record;
  const which = partOf === undefined ? `Job ${id}` : `Module ${name} of job ${partOf}`;
  const ranges = indices
    .slice(0, SHOWN_RANGES)
    .map(([first, last, step]) =>
      first === last ? `${first}` : `${first}-${last}${step > 1 ? `:${step}` : ''}`,
    );
  const more = indices.length > SHOWN_RANGES ? ' and more' : '';
  throw new ApiError(404, `${which} has no task ${index}. Its indices are ${ranges.join(',')}${more}.`);
}

export function removedError(id: string): ApiError {
  return new ApiError(
    410,
    `Job ${id} has been removed with its files, by \`intertie remove\` or because the site's retention.jobs had passed. To have its results again, submit it again.`,
  );
}
