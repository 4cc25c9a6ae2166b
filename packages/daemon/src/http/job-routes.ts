import {
  type JobInfo,
  jobQuery,
  jobRequest,
  jobsQuery,
  type Page,
  pageQuery,
  rerunRequest,
  stdinRequest,
  type TaskInfo,
  UserError,
} from '@intertie/api';
import type { JobId, Notice } from '@intertie/core';
import type { FastifyInstance } from 'fastify';
import type { Engine } from '../engine.ts';
import type { StoredJob } from '../store/job-reader.ts';
import { ADMIN, maySee } from './access.ts';
import { describeEstimate, describeJob, describeTask, explainTask } from './describe.ts';
import { jobOf, taskOf } from './lookup.ts';
import type { Services } from './services.ts';
import { Submission } from './submission.ts';

export function jobRoutes(routes: FastifyInstance, services: Services): void {
  const { engine, reader } = services;
  const { members } = engine.gateway;
  const submission = new Submission(services);
  const described = async (job: StoredJob): Promise<JobInfo> => {
    const { id } = job.record;
    // Through the engine, so that the core's clock is up to date.
    const prospect =
      job.progress.finishedAt === undefined
        ? await engine.request(({ view }) => view.prospectOf(id))
        : undefined;
    return describeJob(job, members, prospect);
  };
  const info = async (id: JobId): Promise<JobInfo> =>
    described(await jobOf(reader, { params: { id: String(id) }, user: ADMIN }));

  routes.post('/jobs/estimate', async ({ body, user }) =>
    describeEstimate(await submission.estimate(jobRequest.parse(body), user), members),
  );

  routes.post('/jobs/check', async ({ body, user }) => {
    await submission.check(jobRequest.parse(body), user);
    return {};
  });

  routes.post('/jobs', async ({ body, user }) => info(await submission.submit(jobRequest.parse(body), user)));

  routes.get('/jobs', async ({ query, user }) => {
    const { limit, before } = jobsQuery.parse(query);
    return (await reader.jobs(limit, before, (job) => maySee(user, job))).map((job) =>
      describeJob(job, members),
    );
  });

  routes.get('/jobs/:id', async (request) => {
    const { waitMs } = jobQuery.parse(request.query);
    const job = await jobOf(reader, request);
    if (waitMs === 0 || job.progress.finishedAt !== undefined) return described(job);
    await untilEnded(engine, job.record.id, waitMs);
    return info(job.record.id);
  });

  routes.post('/jobs/:id/cancel', async (request) => {
    const { id } = (await jobOf(reader, request)).record;
    await engine.request((gateway) => gateway.cancel(id));
    return info(id);
  });

  routes.post('/jobs/:id/stdin', async (request) => {
    const { offset, base64, close } = stdinRequest.parse(request.body);
    const { id, work } = (await jobOf(reader, request)).record;
    if (!work.interactive) throw new UserError(`Job ${id} is not interactive, so it reads no stdin.`);
    if (engine.gateway.view.isOpen(id))
      await services.stdin.write(id, offset, { data: Buffer.from(base64, 'base64'), closed: close });
    return {};
  });

  routes.post('/jobs/:id/rerun', async (request) => {
    return info(await submission.rerun(await jobOf(reader, request), rerunRequest.parse(request.body ?? {})));
  });

  routes.get('/jobs/:id/tasks', async (request): Promise<Page<TaskInfo>> => {
    const { from, limit } = pageQuery.parse(request.query);
    const job = await jobOf(reader, request);
    const items = (await reader.tasks(job, from, limit)).map((task) => describeTask(task, members));
    return { items, next: from + limit < job.progress.total ? from + limit : null };
  });

  routes.get('/jobs/:id/tasks/:index', async (request) => {
    const { job, task } = await taskOf(reader, request);
    return explainTask(job, task, engine.gateway);
  });
}

/** Resolves once the job's end is in the store, or after `waitMs`. */
async function untilEnded(engine: Engine, id: JobId, waitMs: number): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const isOpen = (): boolean => engine.gateway.view.isOpen(id);
  const onNotice = (notice: Notice): void => {
    if (notice.kind === 'job-changed' && notice.job === id && !isOpen()) resolve();
  };
  const timer = setTimeout(resolve, isOpen() ? waitMs : 0).unref();
  engine.notices.on('notice', onNotice);
  await promise;
  engine.notices.off('notice', onNotice);
  clearTimeout(timer);
  // Memory runs ahead of the store by one batch.
  if (!isOpen()) await engine.request(() => undefined);
}
