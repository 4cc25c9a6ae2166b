import {
  emptyReply,
  jobParams,
  loadInfo,
  loadQuery,
  type Page,
  pageOf,
  predictionInfo,
  sessionInfo,
  sessionRequest,
  signInCodeInfo,
  type TaskInfo,
  taskInfo,
  taskSearchQuery,
  usageTotals,
} from '@intertie/api';
import * as z from 'zod';
import { activityOf } from '../../dashboard/activity.ts';
import { predictionsOf } from '../../dashboard/predictions.ts';
import { withoutRemovedNames } from '../../dashboard/usage-totals.ts';
import { describeTask } from '../../jobs/describe/task.ts';
import { anyJobOf, jobOf } from '../../jobs/lookup.ts';
import { partsOf } from '../../store/job-reader.ts';
import { bearerTokenOf } from '../authenticate.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

const PREDICTED_JOBS = 50;
const MAX_SIGN_IN_BYTES = 1_024;

export function dashboardRoutes(routes: Routes, { engine, reader, dashboard }: Services): void {
  const { view, members } = engine.gateway;
  const { signIn, history, finder } = dashboard;

  routes.post(
    '/dashboard/codes',
    { schema: { summary: 'Issue a code that signs a browser in', response: { 200: signInCodeInfo } } },
    (request) => ({
      ...signIn.issueCode({ user: request.user, token: bearerTokenOf(request) }),
      secureUrl: routes.secureUrl?.(),
    }),
  );

  routes.post(
    '/dashboard/session',
    {
      config: { access: 'anyone' },
      bodyLimit: MAX_SIGN_IN_BYTES,
      schema: {
        summary: 'Exchange a code for a session',
        body: sessionRequest,
        response: { 200: sessionInfo },
      },
    },
    ({ body }) => signIn.openSession(body.code),
  );

  routes.delete(
    '/dashboard/session',
    {
      config: { access: 'anyone' },
      bodyLimit: MAX_SIGN_IN_BYTES,
      schema: { summary: 'End the session that asks', response: { 200: emptyReply } },
    },
    (request) => {
      signIn.endSession(request);
      return {};
    },
  );

  routes.get(
    '/load',
    {
      schema: {
        summary: 'Show load and queue over time',
        querystring: loadQuery,
        response: { 200: loadInfo },
      },
    },
    ({ query }) => ({
      now: { at: new Date().toISOString(), ...activityOf(view.census()) },
      samples: history.over(query.span),
    }),
  );

  routes.get(
    '/usage-totals',
    {
      schema: {
        summary: "Sum the whole site's work with each peer, removed ones included",
        description:
          'For a user who is no administrator, the removed peers are one row with an empty peerId.',
        response: { 200: usageTotals },
      },
    },
    async ({ isAdmin }) => {
      const totals = await dashboard.usageTotals.get();
      const memberIds = new Set<string>(members.all().map(({ site }) => site));
      return isAdmin ? totals : withoutRemovedNames(totals, (peerId) => memberIds.has(peerId));
    },
  );

  routes.get(
    '/predictions',
    {
      schema: {
        summary: 'Compare predicted with actual runtimes in the latest jobs',
        response: { 200: z.array(predictionInfo) },
      },
    },
    async ({ user, isAdmin }) => {
      const { items } = await reader.listing({ owner: isAdmin ? undefined : user }, PREDICTED_JOBS);
      return predictionsOf(items.flatMap(partsOf), finder, members);
    },
  );

  routes.get(
    '/jobs/:id/predictions',
    {
      schema: {
        summary: "Compare predicted with actual runtimes in a job's latest tasks",
        params: jobParams,
        response: { 200: z.array(predictionInfo) },
      },
    },
    async (request) => predictionsOf(partsOf(await anyJobOf(reader, request)), finder, members),
  );

  routes.get(
    '/jobs/:id/task-search',
    {
      schema: {
        summary: "Find a job's running or failed tasks",
        description: 'The effort for one page is bounded, so it may be empty and still have a next.',
        params: jobParams,
        querystring: taskSearchQuery,
        response: { 200: pageOf(taskInfo) },
      },
    },
    async (request): Promise<Page<TaskInfo>> => {
      const job = await jobOf(reader, request);
      const { items, next } = await finder.search(job, request.query);
      return { items: items.map((task) => describeTask(job, task, members)), next };
    },
  );
}
