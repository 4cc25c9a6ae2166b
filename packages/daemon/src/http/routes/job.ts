import {
  emptyReply,
  explanation,
  jobInfo,
  jobParams,
  jobQuery,
  jobsQuery,
  pageOf,
  pageQuery,
  stdinRequest,
  taskInfo,
  taskParams,
} from '@intertie/api';
import type { JobControl } from '../../jobs/job-control.ts';
import type { JobStatus } from '../../jobs/job-status.ts';
import { forUsers, type Routes, replyEmpty } from '../route-options.ts';

export function jobRoutes(routes: Routes, status: JobStatus, control: JobControl): void {
  routes.get(
    '/jobs',
    forUsers('List jobs, newest first', pageOf(jobInfo), { querystring: jobsQuery }),
    (request) => status.list(request, request.query),
  );

  routes.get(
    '/jobs/:id',
    forUsers('Describe a job, or wait for its end', jobInfo, { params: jobParams, querystring: jobQuery }),
    (request) => status.describe(request, request.params.id, request.query.waitMs),
  );

  routes.post('/jobs/:id/cancel', forUsers('Cancel a job', jobInfo, { params: jobParams }), (request) =>
    control.cancel(request, request.params.id),
  );

  routes.post(
    '/jobs/:id/stdin',
    forUsers("Add to an interactive job's stdin", emptyReply, { params: jobParams, body: stdinRequest }),
    (request) => replyEmpty(control.writeStdin(request, request.params.id, request.body)),
  );

  routes.get(
    '/jobs/:id/tasks',
    forUsers("List a job's tasks", pageOf(taskInfo), { params: jobParams, querystring: pageQuery }),
    (request) => status.tasks(request, request.params.id, request.query),
  );

  routes.get(
    '/jobs/:id/tasks/:index',
    forUsers("Explain a task's attempts and placement", explanation, { params: taskParams }),
    (request) => status.explain(request, request.params),
  );
}
