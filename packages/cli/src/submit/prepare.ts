// Turns a command line into a complete request. All that can be checked is checked before any input is read.
import type { Client, JobRequest, ModularRequest } from '@intertie/api';
import { refuseIfCertainToFail } from '../check/before-submit.ts';
import { type Hashed, hashAll } from '../files/upload.ts';
import { entriesOf, gatherInputs, inputsRequest } from '../job/inputs.ts';
import { gatherModules, isJobFile, planModularJob, requestWithoutFiles } from '../job/modular-plan.ts';
import { type Invocation, planJob } from '../job/plan.ts';
import { note } from '../terminal/print.ts';

interface Prepared {
  request: JobRequest | ModularRequest;
  files: Hashed;
}

export function prepare(client: Client, invocation: Invocation): Promise<Prepared> {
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
  return { request: { ...request, ...inputsRequest(inputs, files) }, files };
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
