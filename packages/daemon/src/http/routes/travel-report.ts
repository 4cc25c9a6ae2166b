import * as api from '@intertie/api';
import * as z from 'zod';
import type { ReportIntake } from '../../travel/report-intake.ts';
import type { SlurmJobStatus } from '../../travel/slurm-job-status.ts';
import { forUsers, type Routes, replyEmpty } from '../route-options.ts';

const MAX_REPORTS_BYTES = 8 * 2 ** 20;

export function travelReportRoutes(routes: Routes, intake: ReportIntake, status: SlurmJobStatus): void {
  routes.post(
    '/travel/reports',
    {
      ...forUsers("Say what has become of the caller's Slurm jobs, and renew their copies", api.emptyReply, {
        body: api.travelReportsRequest,
      }),
      bodyLimit: MAX_REPORTS_BYTES,
    },
    ({ user, body }) => replyEmpty(intake.receive(user, body.reports)),
  );

  routes.get(
    '/travel/jobs',
    forUsers('List the jobs of `intertie sbatch`, newest first', z.array(api.slurmJobInfo), {
      querystring: api.slurmJobsQuery,
    }),
    (request) => status.list(request, request.query),
  );

  routes.get(
    '/travel/jobs/:slurmId',
    forUsers('Say whether a Slurm job travelled, or else why not', api.slurmExplanation, {
      params: api.slurmJobParams,
      querystring: api.slurmJobQuery,
    }),
    (request) => status.explain(request, request.params.slurmId, request.query),
  );

  routes.get(
    '/travel/summary',
    forUsers('Sum up how the jobs of `intertie sbatch` have fared', api.travelSummary, {
      querystring: api.userQuery,
    }),
    (request) => status.summary(request, request.query.user),
  );
}
