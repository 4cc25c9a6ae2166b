import type { SlurmJobInfo } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import { recordTable } from '../terminal/print.ts';

export function slurmJobTable(jobs: SlurmJobInfo[]): string[] {
  const rows = jobs.map((job) => ({
    'SLURM JOB': job.slurmId,
    NAME: job.name,
    USER: job.owner,
    SUBMITTED: `${formatDuration(Math.max(0, Date.now() - Date.parse(job.submittedAt)))} ago`,
    FATE: Object.entries(job.counts)
      .map(([state, tasks]) => (job.isArray ? `${tasks} ${state}` : state))
      .join(', '),
    'RAN AT': job.sites.join(', ') || null,
    SAVED: job.savedMs === undefined ? null : formatDuration(job.savedMs),
    'WHY NOT': job.reason?.kind ?? null,
  }));
  return recordTable(rows);
}
