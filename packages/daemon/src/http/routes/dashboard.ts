import * as api from '@intertie/api';
import * as z from 'zod';
import type { LoadMonitor } from '../../dashboard/load-monitor.ts';
import type { SignIn } from '../../dashboard/sign-in.ts';
import type { TaskReports } from '../../dashboard/task-reports.ts';
import type { UsageTotalsReport } from '../../dashboard/usage-totals.ts';
import { secretOf } from '../authenticate.ts';
import { forAnyone, forUsers, type Routes, replyEmpty } from '../route-options.ts';

/** Anybody can call the session routes, so their bodies are kept small. */
const bodyLimit = 1_024;

export function signInRoutes(routes: Routes, signIn: SignIn): void {
  routes.post(
    '/dashboard/codes',
    forUsers('Issue a code that signs a browser in', api.signInCodeInfo),
    (request) => ({
      ...signIn.issueCode({ user: request.user, token: secretOf(request, 'Bearer') }),
      secureUrl: routes.secureUrl?.(),
    }),
  );

  routes.post(
    '/dashboard/session',
    {
      ...forAnyone('Exchange a code for a session', api.sessionInfo, { body: api.sessionRequest }),
      bodyLimit,
    },
    ({ body }) => signIn.openSession(body.code),
  );

  routes.delete(
    '/dashboard/session',
    { ...forAnyone('End the session that asks', api.emptyReply), bodyLimit },
    (request) => replyEmpty(signIn.endSession(secretOf(request, 'Session'))),
  );
}

export function dashboardRoutes(
  routes: Routes,
  load: LoadMonitor,
  usage: UsageTotalsReport,
  tasks: TaskReports,
): void {
  routes.get(
    '/load',
    forUsers('Show load and queue over time', api.loadInfo, { querystring: api.loadQuery }),
    ({ query }) => load.report(query.span),
  );

  routes.get(
    '/usage-totals',
    forUsers("Sum the whole site's work with each peer, removed ones included", api.usageTotals, {
      description: 'For a user who is no administrator, the removed peers are one row with an empty peerId.',
    }),
    (request) => usage.read(request),
  );

  routes.get(
    '/predictions',
    forUsers('Compare predicted with actual runtimes in the latest jobs', z.array(api.predictionInfo)),
    (request) => tasks.recentPredictions(request),
  );

  routes.get(
    '/jobs/:id/predictions',
    forUsers("Compare predicted with actual runtimes in a job's latest tasks", z.array(api.predictionInfo), {
      params: api.jobParams,
    }),
    (request) => tasks.jobPredictions(request, request.params.id),
  );

  routes.get(
    '/jobs/:id/task-search',
    forUsers("Find a job's running or failed tasks", api.pageOf(api.taskInfo), {
      description: 'The effort for one page is bounded, so it may be empty and still have a next.',
      params: api.jobParams,
      querystring: api.taskSearchQuery,
    }),
    (request) => tasks.search(request, request.params.id, request.query),
  );
}
