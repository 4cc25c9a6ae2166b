import { Client, endpointOf } from '../../dist/library.js';

export function clientOf({ dir }) {
  return new Client(endpointOf(dir));
}

/** Waits for a job to end, and throws unless it succeeded. */
export async function succeeded(client, { id }) {
  let job;
  while (!job?.finishedAt) job = await client.job(id, 10_000);
  if (job.state !== 'succeeded') throw new Error(`job ${id} has ${job.state}`);
}
