import type {
  Client,
  EstimateInfo,
  JobRequest,
  ModularEstimateInfo,
  ModularRequest,
  SubmittedInfo,
} from '@intertie/api';
import { refuseIfCertainToFail } from '../check/before-submit.ts';
import { type Hashed, hashAll, upload } from '../files/upload.ts';
import { submitExactlyOnce } from '../gateway/retries.ts';
import { entriesOf, gatherInputs, inputsRequest } from '../job/inputs.ts';
import { gatherModules, isJobFile, planModularJob, requestWithoutFiles } from '../job/modular-plan.ts';
import { type Invocation, planJob } from '../job/plan.ts';
import { note } from '../terminal/print.ts';
import { sendTrees } from '../trees/send.ts';
import { prospectLine } from '../views/estimate.ts';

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

interface Prepared {
  request: JobRequest | ModularRequest;
  files: Hashed;
}

/** Builds the complete request. Everything that can be checked is checked before any input is read. */
function prepare(client: Client, invocation: Invocation): Promise<Prepared> {
  return (isJobFile(invocation) ? prepareModularJob : prepareJob)(client, invocation);
}

async function prepareJob(client: Client, invocation: Invocation): Promise<Prepared> {
  const plan = await planJob(invocation);
  const { request, batch } = plan;
  if (batch) note(...batch.notices);
  await client.check(request);

  const inputs = await gatherInputs(plan);
  if (batch) await refuseIfCertainToFail(batch, plan, inputs);
  const files = await hashAll(entriesOf(inputs));
  const mounts = plan.trees.length > 0 ? await sendTrees(client, plan.trees) : undefined;
  return { request: { ...request, ...inputsRequest(inputs, files), mounts }, files };
}

/** A file that several modules name is read only once. */
async function prepareModularJob(client: Client, invocation: Invocation): Promise<Prepared> {
  const plan = await planModularJob(invocation);
  await client.checkModular(requestWithoutFiles(plan));
  const gathered = await gatherModules(plan);
  const files = await hashAll(gathered.flatMap(({ inputs }) => entriesOf(inputs)));
  const modules = gathered.map(({ request, inputs }) => ({
    ...request,
    job: { ...request.job, ...inputsRequest(inputs, files) },
  }));
  return { request: { ...plan.whole, modules }, files };
}
