import { ApiError, taskParams } from '@intertie/api';
import type { FastifyRequest } from 'fastify';
import type { JobReader, StoredJob, StoredModularJob, StoredTask } from '../store/job-reader.ts';
import { ADMIN, maySee } from './access.ts';
import { refuseIfGone } from './gone.ts';

const SHOWN_RANGES = 5;

type Asked = Pick<FastifyRequest, 'params' | 'user'>;

export async function anyJobOf(
  reader: JobReader,
  { params, user }: Asked,
): Promise<StoredJob | StoredModularJob> {
  const { id } = params as { id: string };
  const job = /^\d{1,12}$/.test(id)
    ? ((await reader.job(Number(id))) ?? (await reader.modularJob(Number(id))))
    : undefined;
  if (job && maySee(user, job)) return job;
  if (!job) await refuseIfGone(reader, id);
  throw new ApiError(
    404,
    `This site has no job ${JSON.stringify(id)}${user === ADMIN ? '' : ' of yours'}. \`intertie jobs\` lists those that it has.`,
  );
}

/** For what only a plain job or a single module can answer. */
export async function jobOf(reader: JobReader, asked: Asked): Promise<StoredJob> {
  const job = await anyJobOf(reader, asked);
  if (!('modules' in job)) return job;
  throw new ApiError(400, `Job ${job.record.id} is modular. Ask by the id of one of its modules.`);
}

export async function taskOf(
  reader: JobReader,
  request: FastifyRequest,
): Promise<{ job: StoredJob; task: StoredTask }> {
  const job = await jobOf(reader, request);
  const { index } = taskParams.parse(request.params);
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
