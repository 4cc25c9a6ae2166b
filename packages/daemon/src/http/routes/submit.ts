import {
  emptyReply,
  estimateInfo,
  jobParams,
  jobRequest,
  modularEstimateInfo,
  modularRequest,
  rerunRequest,
  type SubmittedInfo,
  submitHeaders,
  submittedInfo,
} from '@intertie/api';
import type { JobId, KeyedRequest } from '@intertie/core';
import type { FastifyRequest } from 'fastify';
import { describeAnyJob, describeWithProspect } from '../../jobs/job-status.ts';
import { anyJobOf, jobWithId } from '../../jobs/lookup.ts';
import { ModularSubmission } from '../../jobs/submit/modular-submission.ts';
import { Submission } from '../../jobs/submit/submission.ts';
import { partsOf } from '../../store/job-reader.ts';
import { earlierJobOf, isRepeat, keyedRequestOf } from '../idempotency.ts';
import { keepingJob } from '../keeping-job.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

/** Behind more open jobs than this, an estimate would double what it costs to submit one. */
const LONG_QUEUE_JOBS = 1_000;
const MAKES_A_JOB = { headers: submitHeaders, response: { 200: submittedInfo } };

export function submitRoutes(routes: Routes, services: Services): void {
  const { engine, reader } = services;
  const submission = new Submission(services);
  const modular = new ModularSubmission(services, submission);

  /** A repeat is not checked again, since what the first request passed may have changed since. */
  const once = async (
    request: FastifyRequest,
    submit: (keyed?: KeyedRequest) => Promise<JobId>,
  ): Promise<SubmittedInfo> => {
    const keyed = keyedRequestOf(request);
    const earlier = earlierJobOf(keyed, engine.gateway);
    const id = await (earlier === undefined ? submit(keyed) : engine.request(() => earlier));
    const job = await jobWithId(reader, id, request);
    const { view, members } = engine.gateway;
    const byPart = partsOf(job).map(({ record }) => view.recipientsOf(record));
    const hasDeadline = partsOf(job).some(({ record }) => record.deadlineMs !== undefined);
    const isEstimated = hasDeadline || view.openJobs <= LONG_QUEUE_JOBS;
    return {
      ...(isEstimated ? await describeWithProspect(job, engine) : describeAnyJob(job, members)),
      recipients: [...new Set(byPart.flatMap(({ peers }) => peers))]
        .map((site) => members.nameOf(site))
        .sort(),
      laterRecipients: byPart.some(({ open }) => open),
    };
  };

  routes.post('/jobs', { schema: { summary: 'Submit a job', body: jobRequest, ...MAKES_A_JOB } }, (request) =>
    once(request, (keyed) => submission.submit(request.body, request.user, keyed)),
  );

  routes.post(
    '/jobs/check',
    {
      schema: {
        summary: 'Check a job before uploading its inputs',
        body: jobRequest,
        response: { 200: emptyReply },
      },
    },
    async ({ body, user }) => {
      await submission.check(body, user);
      return {};
    },
  );

  routes.post(
    '/jobs/estimate',
    { schema: { summary: 'Say when a job would end', body: jobRequest, response: { 200: estimateInfo } } },
    ({ body, user }) => submission.estimate(body, user),
  );

  routes.post(
    '/modular-jobs',
    { schema: { summary: 'Submit a modular job', body: modularRequest, ...MAKES_A_JOB } },
    (request) => once(request, (keyed) => modular.submit(request.body, request.user, keyed)),
  );

  routes.post(
    '/modular-jobs/check',
    {
      schema: {
        summary: 'Check a modular job before uploading its inputs',
        body: modularRequest,
        response: { 200: emptyReply },
      },
    },
    async ({ body, user }) => {
      await modular.check(body, user);
      return {};
    },
  );

  routes.post(
    '/modular-jobs/estimate',
    {
      schema: {
        summary: 'Say how long each module would take',
        body: modularRequest,
        response: { 200: modularEstimateInfo },
      },
    },
    ({ body, user }) => modular.estimate(body, user),
  );

  routes.post(
    '/jobs/:id/rerun',
    {
      config: { isRepeatable: true },
      schema: {
        summary: 'Submit the tasks that did not succeed, or whose results are gone, as a new job',
        params: jobParams,
        body: rerunRequest.nullish(),
        ...MAKES_A_JOB,
      },
    },
    (request, reply) => {
      const rerun = (): Promise<SubmittedInfo> =>
        once(request, async (keyed) => {
          const [job, changes] = [await anyJobOf(reader, request), request.body ?? {}];
          return 'modules' in job
            ? modular.rerun(job, changes, keyed)
            : submission.rerun(job, changes, keyed);
        });
      return isRepeat(request, engine.gateway) ? rerun() : keepingJob(services, reply, rerun);
    },
  );
}
