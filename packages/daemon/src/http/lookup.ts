import { ApiError, taskParams } from '@intertie/api';
import type { FastifyRequest } from 'fastify';
import type { JobReader, StoredJob, StoredTask } from '../store/job-reader.ts';
import { ADMIN, maySee } from './access.ts';

const SHOWN_RANGES = 5;

export async function jobOf(
  reader: JobReader,
  { params, user }: Pick<FastifyRequest, 'params' | 'user'>,
): Promise<StoredJob> {
  const { id } = params as { id: string };
  const job = /^\d{1,12}$/.test(id) ? await reader.job(Number(id)) : undefined;
  if (job && maySee(user, job)) return job;
  throw new ApiError(
    404,
    `This site has no job ${JSON.stringify(id)}${user === ADMIN ? '' : ' of yours'}. \`intertie jobs\` lists those that it has.`,
  );
}

export async function taskOf(
  reader: JobReader,
  request: FastifyRequest,
): Promise<{ job: StoredJob; task: StoredTask }> {
  const job = await jobOf(reader, request);
  const { index } = taskParams.parse(request.params);
  const task = await reader.task(job, index);
  if (task) return { job, task };
  const { id, indices } = job.record;
  const ranges = indices
    .slice(0, SHOWN_RANGES)
    .map(([first, last, step]) =>
      first === last ? `${first}` : `${first}-${last}${step > 1 ? `:${step}` : ''}`,
    );
  const more = indices.length > SHOWN_RANGES ? ' and more' : '';
  throw new ApiError(404, `Job ${id} has no task ${index}. Its indices are ${ranges.join(',')}${more}.`);
}
