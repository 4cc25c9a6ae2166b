import type { Client, JobInfo } from '@intertie/api';
import { upload } from '../files/upload.ts';
import { note } from '../terminal/print.ts';
import { gatherInputs } from './inputs.ts';
import type { JobOptions } from './options.ts';
import { type Invocation, planJob } from './plan.ts';

/** Checks all that it can before it sends a byte, and resolves once the job is durable. */
export async function submitJob(
  client: Client,
  invocation: Invocation,
  options: JobOptions,
): Promise<JobInfo> {
  const plan = await planJob(invocation, options);
  const { request, batch, items } = plan;
  if (batch) note(...batch.notices, ...(batch.warning ? [batch.warning] : []));
  await client.check(request);

  const { shared, own } = await gatherInputs(plan);
  const entryOf = await upload(client, [...shared.values(), ...own.flat()]);
  const taskInputs = own.map((files, position) => ({ item: items?.[position], files: files.map(entryOf) }));
  return client.submit({ ...request, inputs: [...shared.values()].map(entryOf), taskInputs });
}
