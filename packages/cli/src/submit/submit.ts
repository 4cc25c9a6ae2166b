import type { Client, EstimateInfo, ModularEstimateInfo, SubmittedInfo } from '@intertie/api';
import { upload } from '../files/upload.ts';
import { submitExactlyOnce } from '../gateway/retries.ts';
import type { Invocation } from '../job/plan.ts';
import { note } from '../terminal/print.ts';
import { prospectLine } from '../views/estimate.ts';
import { prepare } from './prepare.ts';

const LOW_DEADLINE_CHANCE = 0.05;

/** Resolves once the gateway has stored the job durably. */
export async function submitJob(client: Client, invocation: Invocation): Promise<SubmittedInfo> {
  const { request, files } = await prepare(client, invocation);
  await upload(client, files);
  if ('modules' in request) return submitExactlyOnce((once) => client.submitModular(request, once));
  const job = await submitExactlyOnce((once) => client.submit(request, once));
  if (job.prospect && (job.prospect.deadlineChance ?? 1) < LOW_DEADLINE_CHANCE)
    note(`Job ${job.id} will very likely miss its deadline. ${prospectLine(job.prospect)} It runs anyway.`);
  return job;
}

export async function estimateJob(
  client: Client,
  invocation: Invocation,
): Promise<EstimateInfo | ModularEstimateInfo> {
  const { request } = await prepare(client, invocation);
  return 'modules' in request ? client.estimateModular(request) : client.estimate(request);
}
