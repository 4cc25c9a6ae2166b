// Expands --output and --error as slurmstepd does.
import type { HomeReason } from '../reasons/home-reason.ts';
import { accountIn } from './slurm-variables.ts';
import type { CopyLogs, WaitingJob } from './submission.ts';

/** What %a gives outside an array. */
export const NO_ARRAY_INDEX = 4_294_967_294;
/** Slurm pads a number to no more digits than this. */
export const MAX_PADDED_DIGITS = 10;

/** The logs' absolute paths, which may lead through links. */
export function logNamesOf(job: WaitingJob): CopyLogs | HomeReason {
  const { fields } = job.task;
  const { output = fields.ArrayJobId ? 'slurm-%A_%a.out' : 'slurm-%j.out', error = output } =
    job.inputs.options;
  const [stdout, stderr] = [pathOf(output, job), pathOf(error, job)];
  if (stdout && stderr) return { stdout, stderr };
  return { kind: 'log-pattern', subject: stdout ? error : output };
}

function pathOf(pattern: string, job: WaitingJob): string | undefined {
  if (/^none$/i.test(pattern)) return '/dev/null';
  const directory = pattern.startsWith('/') ? '' : `${job.task.fields.WorkDir}/`;
  if (/[%\\]/.test(directory)) return undefined;
  const name = pattern.includes('\\') ? pattern.replace(/\\(.?)/gs, '$1') : expand(pattern, job);
  return name && directory + name;
}

function expand(pattern: string, { task: { fields }, inputs }: WaitingJob): string | undefined {
  const numbers: Record<string, string | number | undefined> = {
    A: fields.ArrayJobId ?? fields.JobId,
    a: fields.ArrayTaskId ?? NO_ARRAY_INDEX,
    J: fields.JobId,
    j: fields.JobId,
    n: 0,
    t: 0,
  };
  // A log is named before its copy has a host, so %N gives a machine of home's.
  const texts: Record<string, string | undefined> = {
    '%': '%',
    N: inputs.submitHost.split('.')[0],
    s: 'batch',
    u: accountIn(fields.UserId).name,
    x: inputs.name,
  };
  let isKnown = true;
  const expanded = pattern.replace(/%(\d*)(.?)/gs, (_, width: string, letter: string) => {
    const value =
      numbers[letter]?.toString().padStart(Math.min(Number(width), MAX_PADDED_DIGITS), '0') ?? texts[letter];
    isKnown &&= value !== undefined;
    return value ?? '';
  });
  return isKnown ? expanded : undefined;
}
