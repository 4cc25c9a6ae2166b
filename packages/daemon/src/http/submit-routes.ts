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
import { partsOf } from '../store/job-reader.ts';
import { describeWithProspect } from './describe-any-job.ts';
import { describeEstimate } from './describe-estimate.ts';
import { earlierJobOf, isRepeat, keyedRequestOf } from './idempotency.ts';
import { keepingJob } from './keeping-job.ts';
import { anyJobOf, jobWithId } from './lookup.ts';
import { ModularSubmission } from './modular-submission.ts';
import type { Routes } from './routes.ts';
import type { Services } from './services.ts';
import { Submission } from './submission.ts';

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
    return {
      ...(await describeWithProspect(job, engine)),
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
    async ({ body, user }) => describeEstimate(await submission.estimate(body, user), engine.gateway.members),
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
