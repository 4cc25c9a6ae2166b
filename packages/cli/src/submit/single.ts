import type { Client, EstimateInfo, JobRequest, SubmittedInfo } from '@intertie/api';
import type { JobOptions } from '../arguments/job-options.ts';
import { screenScript } from '../check/before-submit.ts';
import { type Hashed, hashAll, upload } from '../files/upload.ts';
import { exactlyOnce } from '../gateway/retries.ts';
import { entriesOf, gatherInputs, inputsRequest } from '../job/inputs.ts';
import { type Invocation, planJob } from '../job/plan.ts';
import { note } from '../terminal/print.ts';
import { prospectLine } from '../views/estimate.ts';

const HOPELESS_CHANCE = 0.05;

/** Checks all that it can before it reads a byte of the inputs. */
async function prepare(
  client: Client,
  invocation: Invocation,
  options: JobOptions,
): Promise<{ request: JobRequest; files: Hashed }> {
  const plan = await planJob(invocation, options);
  const { request, batch } = plan;
  if (batch) note(...batch.notices);
  await client.check(request);

  const inputs = await gatherInputs(plan);
  if (batch) await screenScript(batch, invocation.words.slice(1), plan, inputs);
  const files = await hashAll(entriesOf(inputs));
  return { request: { ...request, ...inputsRequest(inputs, files) }, files };
}

/** Resolves once the job is durable. */
export async function submitJob(
  client: Client,
  invocation: Invocation,
  options: JobOptions,
): Promise<SubmittedInfo> {
  const { request, files } = await prepare(client, invocation, options);
  await upload(client, files);
  const job = await exactlyOnce((once) => client.submit(request, once));
  if (job.prospect && (job.prospect.deadlineChance ?? 1) < HOPELESS_CHANCE)
    note(`Job ${job.id} will very likely miss its deadline. ${prospectLine(job.prospect)} It runs anyway.`);
  return job;
}

export async function estimateJob(
  client: Client,
  invocation: Invocation,
  options: JobOptions,
): Promise<EstimateInfo> {
  return client.estimate((await prepare(client, invocation, options)).request);
}
