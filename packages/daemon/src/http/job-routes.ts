import {
  type JobInfo,
  jobQuery,
  jobRequest,
  jobsQuery,
  modularRequest,
  type Page,
  pageQuery,
  rerunRequest,
  stdinRequest,
  type TaskInfo,
  UserError,
} from '@intertie/api';
import type { JobId, Notice, Prospect } from '@intertie/core';
import type { FastifyInstance } from 'fastify';
import type { Engine } from '../engine.ts';
import { partsOf, type StoredJob, type StoredModularJob } from '../store/job-reader.ts';
import { ADMIN, maySee } from './access.ts';
import { describeEstimate, describeJob, describeTask, explainTask } from './describe.ts';
import { describeModularJob } from './describe-modular.ts';
import { anyJobOf, jobOf, taskOf } from './lookup.ts';
import { ModularSubmission } from './modular-submission.ts';
import { pinned } from './pinned.ts';
import type { Services } from './services.ts';
import { Submission } from './submission.ts';

export function jobRoutes(routes: FastifyInstance, services: Services): void {
  const { engine, reader } = services;
  const { members } = engine.gateway;
  const submission = new Submission(services);
  const modular = new ModularSubmission(services, submission);
  const describe = (
    job: StoredJob | StoredModularJob,
    prospects?: Map<JobId, Prospect | undefined>,
  ): JobInfo =>
    'modules' in job
      ? describeModularJob(job, members, prospects)
      : describeJob(job, members, prospects?.get(job.record.id));
  const described = async (job: StoredJob | StoredModularJob): Promise<JobInfo> => {
    const open = openIdsOf(job);
    if (open.length === 0) return describe(job);
    // Through the engine, so that the core's clock is up to date.
    return describe(
      job,
      await engine.request(({ view }) => new Map(open.map((id) => [id, view.prospectOf(id)]))),
    );
  };
  const info = async (id: JobId): Promise<JobInfo> =>
    described(await anyJobOf(reader, { params: { id: String(id) }, user: ADMIN }));

  routes.post('/jobs/estimate', async ({ body, user }) =>
    describeEstimate(await submission.estimate(jobRequest.parse(body), user), members),
  );

  routes.post('/jobs/check', async ({ body, user }) => {
    await submission.check(jobRequest.parse(body), user);
    return {};
  });

  routes.post('/jobs', async ({ body, user }) => info(await submission.submit(jobRequest.parse(body), user)));

  routes.post('/modular-jobs/estimate', ({ body, user }) =>
    modular.estimate(modularRequest.parse(body), user),
  );

  routes.post('/modular-jobs/check', async ({ body, user }) => {
    await modular.check(modularRequest.parse(body), user);
    return {};
  });

  routes.post('/modular-jobs', async ({ body, user }) =>
    info(await modular.submit(modularRequest.parse(body), user)),
  );

  routes.get('/jobs', async ({ query, user }) => {
    const { limit, before } = jobsQuery.parse(query);
    return (await reader.listing(limit, before, (job) => maySee(user, job))).map((job) => describe(job));
  });

  routes.get('/jobs/:id', async (request) => {
    const { waitMs } = jobQuery.parse(request.query);
    const job = await anyJobOf(reader, request);
    const open = openIdsOf(job);
    if (waitMs === 0 || open.length === 0) return described(job);
    await untilEnded(engine, open, waitMs);
    return info(job.record.id);
  });

  routes.post('/jobs/:id/cancel', async (request) => {
    const job = await anyJobOf(reader, request);
    await engine.request((gateway) => {
      for (const id of openIdsOf(job)) gateway.cancel(id);
    });
    return info(job.record.id);
  });

  routes.post('/jobs/:id/stdin', async (request) => {
    const { offset, base64, close } = stdinRequest.parse(request.body);
    const { id, work } = (await jobOf(reader, request)).record;
    if (!work.interactive) throw new UserError(`Job ${id} is not interactive, so it reads no stdin.`);
    if (engine.gateway.view.isOpen(id))
      await services.stdin.write(id, offset, { data: Buffer.from(base64, 'base64'), closed: close });
    return {};
  });

  routes.post('/jobs/:id/rerun', (request, reply) =>
    pinned(services, reply, async () => {
      const job = await anyJobOf(reader, request);
      const changes = rerunRequest.parse(request.body ?? {});
      return info(await ('modules' in job ? modular.rerun(job, changes) : submission.rerun(job, changes)));
    }),
  );

  routes.get('/jobs/:id/tasks', async (request): Promise<Page<TaskInfo>> => {
    const { from, limit } = pageQuery.parse(request.query);
    const items: TaskInfo[] = [];
    let total = 0;
    for (const part of partsOf(await anyJobOf(reader, request))) {
      for (const task of await reader.tasks(part, Math.max(0, from - total), limit - items.length))
        items.push(describeTask(part, task, members));
      total += part.progress.total;
    }
    return { items, next: from + limit < total ? from + limit : null };
  });

  routes.get('/jobs/:id/tasks/:index', async (request) => {
    const { job, task } = await taskOf(reader, request);
    return explainTask(job, task, engine.gateway);
  });
}

function openIdsOf(job: StoredJob | StoredModularJob): JobId[] {
  return partsOf(job).flatMap(({ record, progress }) =>
    progress.finishedAt === undefined ? [record.id] : [],
  );
}

/** Resolves once the end of all the jobs is in the store, or after `waitMs`. */
async function untilEnded(engine: Engine, ids: JobId[], waitMs: number): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const isOpen = (): boolean => ids.some((id) => engine.gateway.view.isOpen(id));
  const onNotice = (notice: Notice): void => {
    if (notice.kind === 'job-changed' && ids.includes(notice.job) && !isOpen()) resolve();
  };
  const timer = setTimeout(resolve, isOpen() ? waitMs : 0).unref();
  engine.notices.on('notice', onNotice);
  await promise;
  engine.notices.off('notice', onNotice);
  clearTimeout(timer);
  // Memory runs ahead of the store by one batch.
  if (!isOpen()) await engine.request(() => undefined);
}
