import * as api from '@intertie/api';
import type { JobChecker } from '../../jobs/submit/job-checker.ts';
import type { JobEstimator } from '../../jobs/submit/job-estimator.ts';
import type { JobSubmitter } from '../../jobs/submit/job-submitter.ts';
import type { JobRemover } from '../../retention/job-remover.ts';
import { keyedRequestOf, withJobPinned } from '../job-access.ts';
import { forUsers, type Routes, replyEmpty } from '../route-options.ts';

export function submitRoutes(
  routes: Routes,
  checker: JobChecker,
  estimator: JobEstimator,
  submitter: JobSubmitter,
  remover: JobRemover,
): void {
  routes.post(
    '/jobs',
    forUsers('Submit a job', api.submittedInfo, { body: api.jobRequest, headers: api.submitHeaders }),
    (request) => submitter.submit(request, request.body, keyedRequestOf(request)),
  );

  routes.post(
    '/jobs/check',
    forUsers('Check a job before uploading its inputs', api.emptyReply, { body: api.jobRequest }),
    ({ body, user }) => replyEmpty(checker.check(body, user)),
  );

  routes.post(
    '/jobs/estimate',
    forUsers('Say when a job would end', api.estimateInfo, { body: api.jobRequest }),
    ({ body, user }) => estimator.estimate(body, user),
  );

  routes.post(
    '/modular-jobs',
    forUsers('Submit a modular job', api.submittedInfo, {
      body: api.modularRequest,
      headers: api.submitHeaders,
    }),
    (request) => submitter.submitModular(request, request.body, keyedRequestOf(request)),
  );

  routes.post(
    '/modular-jobs/check',
    forUsers('Check a modular job before uploading its inputs', api.emptyReply, { body: api.modularRequest }),
    ({ body, user }) => replyEmpty(checker.checkModular(body, user)),
  );

  routes.post(
    '/modular-jobs/estimate',
    forUsers('Say how long each module would take', api.modularEstimateInfo, { body: api.modularRequest }),
    ({ body, user }) => estimator.estimateModular(body, user),
  );

  const { schema } = forUsers(
    'Submit the tasks that did not succeed, or whose results are gone, as a new job',
    api.submittedInfo,
    { params: api.jobParams, body: api.rerunRequest.nullish(), headers: api.submitHeaders },
  );
  routes.post('/jobs/:id/rerun', { schema, config: { isRepeatable: true } }, (request, reply) => {
    const keyed = keyedRequestOf(request);
    const rerun = (): Promise<api.SubmittedInfo> =>
      submitter.rerun(request, request.params.id, request.body ?? {}, keyed);
    return submitter.isRepeat(keyed) ? rerun() : withJobPinned(remover, reply, rerun);
  });
}
