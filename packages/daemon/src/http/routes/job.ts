import * as api from '@intertie/api';
import type { JobControl } from '../../jobs/job-control.ts';
import type { JobStatus } from '../../jobs/job-status.ts';
import { forUsers, type Routes, replyEmpty } from '../route-options.ts';

export function jobRoutes(routes: Routes, status: JobStatus, control: JobControl): void {
  routes.get(
    '/jobs',
    forUsers('List jobs, newest first', api.pageOf(api.jobInfo), { querystring: api.jobsQuery }),
    (request) => status.list(request, request.query),
  );

  routes.get(
    '/jobs/:id',
    forUsers('Describe a job, or wait for its end', api.jobInfo, {
      params: api.jobParams,
      querystring: api.jobQuery,
    }),
    (request) => status.describe(request, request.params.id, request.query.waitMs),
  );

  routes.post(
    '/jobs/:id/cancel',
    forUsers('Cancel a job', api.jobInfo, { params: api.jobParams }),
    (request) => control.cancel(request, request.params.id),
  );

  routes.post(
    '/jobs/:id/stdin',
    forUsers("Add to an interactive job's stdin", api.emptyReply, {
      params: api.jobParams,
      body: api.stdinRequest,
    }),
    (request) => replyEmpty(control.writeStdin(request, request.params.id, request.body)),
  );

  routes.get(
    '/jobs/:id/tasks',
    forUsers("List a job's tasks", api.pageOf(api.taskInfo), {
      params: api.jobParams,
      querystring: api.pageQuery,
    }),
    (request) => status.tasks(request, request.params.id, request.query),
  );

  routes.get(
    '/jobs/:id/tasks/:index',
    forUsers("Explain a task's attempts and placement", api.explanation, { params: api.taskParams }),
    (request) => status.explain(request, request.params),
  );
}
