import type { Client, ModularEstimateInfo, ModularRequest, SubmittedInfo } from '@intertie/api';
import type { JobOptions } from '../arguments/job-options.ts';
import type { Verdict } from '../check/check.ts';
import { refusalIn } from '../check/check.ts';
import { type Hashed, hashAll, upload } from '../files/upload.ts';
import { exactlyOnce } from '../gateway/retries.ts';
import { entriesOf, inputsRequest } from '../job/inputs.ts';
import { bareRequestOf, gatherModules, planModularJob } from '../job/modular-plan.ts';
import type { Invocation } from '../job/plan.ts';

/** Checks all that it can before it reads a byte of the inputs. A file that several modules name is read once. */
async function prepare(
  client: Client,
  invocation: Invocation,
  options: JobOptions,
): Promise<{ request: ModularRequest; files: Hashed }> {
  const plan = await planModularJob(invocation, options);
  await client.checkModular(bareRequestOf(plan));
  const gathered = await gatherModules(plan);
  const files = await hashAll(gathered.flatMap(({ inputs }) => entriesOf(inputs)));
  const modules = gathered.map(({ request, inputs }) => ({
    ...request,
    job: { ...request.job, ...inputsRequest(inputs, files) },
  }));
  return { request: { ...plan.whole, modules }, files };
}

/** Resolves once every module is durable. */
export async function submitModularJob(
  client: Client,
  invocation: Invocation,
  options: JobOptions,
): Promise<SubmittedInfo> {
  const { request, files } = await prepare(client, invocation, options);
  await upload(client, files);
  return exactlyOnce((once) => client.submitModular(request, once));
}

export async function estimateModularJob(
  client: Client,
  invocation: Invocation,
  options: JobOptions,
): Promise<ModularEstimateInfo> {
  return client.estimateModular((await prepare(client, invocation, options)).request);
}

/** Finds what would have the job refused, and submits nothing. */
export async function checkModularJob(
  client: Client | undefined,
  invocation: Invocation,
  options: JobOptions,
): Promise<Verdict> {
  const plan = await planModularJob(invocation, options);
  await gatherModules(plan);
  const findings = await refusalIn(client?.checkModular(bareRequestOf(plan)));
  return {
    travels: findings.length === 0,
    notices: [],
    findings,
    linesToAdd: [],
    askedGateway: client !== undefined,
  };
}
