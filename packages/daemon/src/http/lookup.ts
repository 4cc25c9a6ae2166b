import { ApiError } from '@intertie/api';
import type { JobId } from '@intertie/core';
import type { JobReader, StoredJob, StoredModularJob, StoredTask } from '../store/job-reader.ts';
import { type Caller, maySee } from './access.ts';
import { refuseIfGone } from './gone.ts';

const SHOWN_RANGES = 5;

type Asked<Params = unknown> = Caller & { params: { id: string } & Params };

/** Another user's job gets the same answer as none at all. */
export async function jobWithId(
  reader: JobReader,
  id: JobId | string,
  caller: Caller,
): Promise<StoredJob | StoredModularJob> {
  const job = /^\d{1,12}$/.test(String(id)) ? await reader.anyJob(Number(id)) : undefined;
  if (job && maySee(caller, job)) return job;
  if (!job) await refuseIfGone(reader, String(id));
  throw new ApiError(
    404,
    `This site has no job ${JSON.stringify(String(id))}${caller.isAdmin ? '' : ' of yours'}. \`intertie jobs\` lists those that it has.`,
  );
}

export function anyJobOf(reader: JobReader, asked: Asked): Promise<StoredJob | StoredModularJob> {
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
