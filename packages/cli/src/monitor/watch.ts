import type { Client, JobInfo } from '@intertie/api';
import { retryAcrossRestarts } from '../gateway/retries.ts';
import { note } from '../terminal/print.ts';
import { Progress } from '../terminal/progress.ts';
import { countsLine, summaryLines } from '../views/job.ts';

const POLL_MS = 500;
/** When this many tasks fail before any succeeds, the job itself is probably at fault. */
const EARLY_FAILURES = 5;

export function hasEnded(job: JobInfo): boolean {
  return job.finishedAt !== null;
}

/** Returns a warning if a job is still running and all its finished tasks have failed. */
export function earlyWarning(job: JobInfo): string | undefined {
  const { succeeded, failed } = job.counts;
  if (hasEnded(job) || succeeded > 0 || failed < EARLY_FAILURES) return undefined;
  return `The first ${failed} tasks all failed. See why with \`intertie status ${job.id}\`, or stop with \`intertie cancel ${job.id}\`.`;
}

/** The text beside the progress bar. Room is short, so an estimate replaces a running job's reason for waiting. */
function remarkOn(job: JobInfo): string {
  const { counts, prospect, waits = [] } = job;
  const wait = waits.find(({ kind }) => kind === 'site-away' || kind === 'no-site') ?? waits[0];
  const left = prospect ? `; ${prospect.range} left` : '';
  if (!wait || (counts.running > 0 && prospect)) return countsLine(job) + left;
  return wait.text.replace(/\.$/, '') + left;
}

/** Returns the job once it has ended, or as it stands after `timeoutMs`. */
export async function waitForJob(
  client: Client,
  id: string,
  timeoutMs = Number.POSITIVE_INFINITY,
): Promise<JobInfo> {
  const endMs = performance.now() + timeoutMs;
  const leftMs = (): number => Math.max(0, Math.ceil(endMs - performance.now()));
  let job = await client.job(id);
  const progress = new Progress(`job ${id}`, job.total);
  let warned = false;
  while (!hasEnded(job) && leftMs() > 0) {
    const warning: string | undefined = warned ? undefined : earlyWarning(job);
    if (warning) note(warning, ...summaryLines(job).slice(1));
    warned ||= warning !== undefined;
    progress.set(job.total - job.counts.waiting - job.counts.running, remarkOn(job));
    job = await retryAcrossRestarts(() => client.job(id, Math.min(POLL_MS, leftMs())));
  }
  progress.clear();
  return job;
}
