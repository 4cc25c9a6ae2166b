import { text } from 'node:stream/consumers';
import { ApiError, type Client, type JobInfo, type JobRequest } from '@intertie/api';
import { withDetail } from '../views/job.ts';

const POLL_MS = 1_000;
/** The limit is short, so that a batch system can backfill the job. */
const TIME_LIMIT_MS = 60_000;

export type TestJobResult =
  | { kind: 'passed'; id: string; stdout: string }
  | { kind: 'failed'; cause: string; why: string }
  /** The job was refused, or did not end in time. */
  | { kind: 'not-run'; why: string };

export async function textOf(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  return (await text(chunks)).trim();
}

/** Runs small real jobs. None is retried, since that would hide the fault that a check looks for. */
export class TestJobRunner {
  constructor(
    readonly client: Client,
    private readonly timeoutMs: number,
  ) {}

  /** Runs the script at this site, unless `more.sites` names others. */
  async run(script: string, more: Partial<JobRequest> = {}): Promise<TestJobResult> {
    const { client } = this;
    const request = { name: 'doctor', command: ['sh', '-c', script], localOnly: !more.sites, ...more };
    let job: JobInfo | ApiError = await client
      .submit({ timeLimitMs: TIME_LIMIT_MS, platform: 'any', atMostOnce: true, ...request })
      .catch((error) => {
        if (error instanceof ApiError && error.status === 400) return error;
        throw error;
      });
    if (job instanceof ApiError)
      return { kind: 'not-run', why: job.message.replace(/\. To run it.*|\.$/, '') };
    const { id } = job;
    for (const endMs = performance.now() + this.timeoutMs; !job.finishedAt && performance.now() < endMs; )
      job = await client.job(id, POLL_MS);

    const { state, cause, detail } = await client.explain(id, 0);
    if (!job.finishedAt) {
      await client.cancel(id);
      return { kind: 'not-run', why: `it was still ${state} when the time was up` };
    }
    const log = async (stream: 'stdout' | 'stderr'): Promise<string> =>
      textOf((await client.log(id, 0, stream)).content);
    if (state === 'succeeded') return { kind: 'passed', id, stdout: await log('stdout') };
    const lastError = detail ?? (await log('stderr')).split('\n').at(-1)?.slice(0, 200) ?? null;
    const ending = cause ?? state;
    return { kind: 'failed', cause: ending, why: `it ended as ${withDetail(ending, lastError)}` };
  }
}
