import {
  ApiError,
  emptyReply,
  explanation,
  jobInfo,
  jobParams,
  jobQuery,
  jobsQuery,
  pageOf,
  pageQuery,
  stdinRequest,
  type TaskInfo,
  taskInfo,
  taskParams,
} from '@intertie/api';
import { UserError } from '@intertie/common';
import type { JobId, Notice } from '@intertie/core';
import type { Engine } from '../../engine/engine.ts';
import { describeTask, explainTask } from '../../jobs/describe/task.ts';
import { describeAnyJob, describeWithProspect, openIdsOf } from '../../jobs/job-status.ts';
import { anyJobOf, jobOf, taskOf } from '../../jobs/lookup.ts';
import { partsOf } from '../../store/job-reader.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

export function jobRoutes(routes: Routes, { engine, reader, stdin }: Services): void {
  const { members, view } = engine.gateway;

  routes.get(
    '/jobs',
    {
      schema: {
        summary: 'List jobs, newest first',
        querystring: jobsQuery,
        response: { 200: pageOf(jobInfo) },
      },
    },
    async ({ query: { limit, from, state, user: named }, user, isAdmin }) => {
      const owner = named ?? (isAdmin ? undefined : user);
      if (!isAdmin && owner !== user)
        throw new ApiError(403, "Only the site's administrator may list another user's jobs.");
      const { items, next } = await reader.listing({ owner, state }, limit, from);
      return { items: items.map((job) => describeAnyJob(job, members)), next };
    },
  );

  routes.get(
    '/jobs/:id',
    {
      schema: {
        summary: 'Describe a job, or wait for its end',
        params: jobParams,
        querystring: jobQuery,
        response: { 200: jobInfo },
      },
    },
    async (request) => {
      const job = await anyJobOf(reader, request);
      const [open, { waitMs }] = [openIdsOf(job), request.query];
      if (waitMs === 0 || open.length === 0) return describeWithProspect(job, engine);
      await untilEnded(engine, open, waitMs);
      return describeWithProspect(await anyJobOf(reader, request), engine);
    },
  );

  routes.post(
    '/jobs/:id/cancel',
    { schema: { summary: 'Cancel a job', params: jobParams, response: { 200: jobInfo } } },
    async (request) => {
      const job = await anyJobOf(reader, request);
      await engine.request((gateway) => {
        for (const id of openIdsOf(job)) gateway.cancel(id);
      });
      return describeWithProspect(await anyJobOf(reader, request), engine);
    },
  );

  routes.post(
    '/jobs/:id/stdin',
    {
      schema: {
        summary: "Add to an interactive job's stdin",
        params: jobParams,
        body: stdinRequest,
        response: { 200: emptyReply },
      },
    },
    async (request) => {
      const { offset, base64, close } = request.body;
      const { id, work } = (await jobOf(reader, request)).record;
      if (!work.interactive) throw new UserError(`Job ${id} is not interactive, so it reads no stdin.`);
      if (view.isOpen(id))
        await stdin.write(id, offset, { data: Buffer.from(base64, 'base64'), closed: close });
      return {};
    },
  );

  routes.get(
    '/jobs/:id/tasks',
    {
      schema: {
        summary: "List a job's tasks",
        params: jobParams,
        querystring: pageQuery,
        response: { 200: pageOf(taskInfo) },
      },
    },
    async (request) => {
      const { from, limit } = request.query;
      const items: TaskInfo[] = [];
      let total = 0;
      for (const part of partsOf(await anyJobOf(reader, request))) {
        for (const task of await reader.tasks(part, Math.max(0, from - total), limit - items.length))
          items.push(describeTask(part, task, members));
        total += part.progress.total;
      }
      return { items, next: from + limit < total ? from + limit : null };
    },
  );

  routes.get(
    '/jobs/:id/tasks/:index',
    {
      schema: {
        summary: "Explain a task's attempts and placement",
        params: taskParams,
        response: { 200: explanation },
      },
    },
    async (request) => {
      const { job, task } = await taskOf(reader, request);
      // Through the engine, so that the core's clock is up to date.
      return engine.request((gateway) => explainTask(job, task, gateway));
    },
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
  if (!isOpen()) await engine.read(() => undefined);
}
