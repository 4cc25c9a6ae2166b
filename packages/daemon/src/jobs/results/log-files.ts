// A job may ask for its logs as files too, as sbatch's --output and --error do.
import type { JobRecord, PastAttempt } from '@intertie/core';
import { blobOf } from '@intertie/files';
import { type ManifestEntry, pathProblem } from '@intertie/protocol';

type LogFiles = NonNullable<JobRecord['logFiles']>;

export const EMPTY_LOG = blobOf(new Uint8Array());

export function logFilesProblem({ stdout, stderr }: LogFiles): string | undefined {
  if (stdout !== undefined && stdout === stderr) return 'stdout and stderr cannot share a file. Name two.';
  for (const pattern of [stdout, stderr]) {
    const problem = pattern === undefined ? undefined : pathProblem(pattern);
    if (problem)
      return `The log file ${JSON.stringify(pattern)} ${problem}. Give a path within the task's directory.`;
  }
  return undefined;
}

/** In the name of a log file, {index:4} pads with zeros to four digits, and {digit} is the index's last digit. */
export function logEntries(
  { id, logFiles }: JobRecord,
  attempt: PastAttempt,
  siteName: string,
): ManifestEntry[] {
  const index = attempt.id.task;
  const values: Record<string, string | number> = { job: id, index, digit: index % 10, site: siteName };
  return (['stdout', 'stderr'] as const).flatMap((stream) => {
    const path = logFiles?.[stream]?.replace(
      /\{(job|index|digit|site)(?::(\d\d?))?\}/g,
      (_, name, width = 0) => String(values[name]).padStart(Number(width), '0'),
    );
    return path === undefined
      ? []
      : [{ path, content: attempt.outcome[stream] ?? EMPTY_LOG, executable: false }];
  });
}
