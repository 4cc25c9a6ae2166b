import { Client, endpointOf } from '@intertie/api';

export function clientOf({ dir }: { dir: string }): Client {
  return new Client(endpointOf(dir));
}

/** Waits for a job to end, and throws unless it succeeded. */
export async function succeeded(client: Client, id: string): Promise<void> {
  let job = await client.job(id, 10_000);
  while (!job.finishedAt) job = await client.job(id, 10_000);
  if (job.state !== 'succeeded') throw new Error(`job ${id} has ${job.state}`);
}
