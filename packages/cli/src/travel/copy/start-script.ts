// The copy's command, which does for the job's script what slurmstepd does at home.
import { quoted } from '@intertie/common';
import { COPY_DIR, type CopyLogs, DAY_MS, givenValue, releaseOf, type WaitingJob } from '@intertie/core';
import { DEFINE_KEEP, execWithKept } from '../submission/exact-environment.ts';

export const SCRIPT_NAME = 'job/slurm_script';

const NODE_VARIABLES = [
  'HOSTNAME',
  'SLURMD_NODENAME',
  'SLURM_NODELIST',
  'SLURM_JOB_NODELIST',
  'SLURM_TOPOLOGY_ADDR',
];
const GPU_VARIABLES = [
  'CUDA_VISIBLE_DEVICES',
  'GPU_DEVICE_ORDINAL',
  'ROCR_VISIBLE_DEVICES',
  'ZE_AFFINITY_MASK',
  'SLURM_JOB_GPUS',
];

/** Slurm plans a job that has no time limit for a year. */
const UNLIMITED_MS = 365 * DAY_MS;

export interface Start {
  job: WaitingJob;
  env: Record<string, string>;
  workDir: string;
  logs: CopyLogs;
  hasGpus: boolean;
  /** Slurm's own, if the job has one. */
  timeLimitMs: number | undefined;
}

export function startScript(start: Start): string {
  const { job, env, workDir, logs } = start;
  const [stdout, stderr] = [logs.stdout, logs.stderr].map((path) => quoted(path));
  const tmpDir = quoted(env.TMPDIR ?? '');
  // The job's own Slurm job prints the log, and so it is that job which obeys --open-mode.
  return `${DEFINE_KEEP}
${Object.entries(env)
  .map(([name, value]) => `_intertie_keep ${quoted(`${name}=${value}`)}\n`)
  .join('')}node=$(uname -n) now=$(date +%s)
${Object.entries(variablesOfHost(start))
  .map(([name, word]) => `_intertie_keep "${name}=${word}"\n`)
  .join('')}${limitLines(job)}
cd ${quoted(workDir)} || exit
${env.TMPDIR === '/tmp' ? '' : `mkdir -m 700 -- ${tmpDir} 2>/dev/null || [ -d ${tmpDir} ] || exit`}
: >${stdout}; : >${stderr}
exec </dev/null >>${stdout} 2>>${stderr}
${execWithKept(quoted(`${COPY_DIR}/${SCRIPT_NAME}`, ...job.inputs.arguments))}
`;
}

/** Each value is shell, for use within double quotes. */
function variablesOfHost({ job, hasGpus, timeLimitMs }: Start): Record<string, string> {
  const all = (names: string[], word: string): Record<string, string> =>
    Object.fromEntries(names.map((name) => [name, word]));
  return {
    ...all(NODE_VARIABLES, '$node'),
    ...(hasGpus && all(GPU_VARIABLES, '$CUDA_VISIBLE_DEVICES')),
    SLURM_TASK_PID: '$$',
    ...(releaseOf(job.config) >= '23.02' && {
      SLURM_JOB_START_TIME: '$now',
      SLURM_JOB_END_TIME: `$((now + ${(timeLimitMs ?? UNLIMITED_MS) / 1_000}))`,
    }),
  };
}

/** A host may allow less than home, and then a job that needs more fails there and runs at home. */
function limitLines({ inputs, config }: WaitingJob): string {
  const lists = (key: string, limit: string): boolean =>
    new RegExp(`\\b(ALL|${limit})\\b`, 'i').test(config[key] ?? '');
  const isPassed = (limit: string): boolean =>
    givenValue(config.PropagateResourceLimitsExcept)
      ? !lists('PropagateResourceLimitsExcept', limit)
      : lists('PropagateResourceLimits', limit);
  return Object.entries(inputs.limits)
    .filter(([limit]) => isPassed(limit))
    .map(([limit, soft]) => `prlimit --pid=$$ --${limit}=${soft}: 2>/dev/null`)
    .join('\n');
}
