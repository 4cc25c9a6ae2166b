// Decides at submission which jobs can never travel. Slurm gets those with no wrapper.
import type { HomeReason } from '../reasons/home-reason.ts';
import { SHRUNK_MEMORY_MB } from '../rules/shrunk-memory.ts';
import type { SubmissionInputs } from './submission.ts';

/** Slurm obeys these alone, or a copy gets all that they give a job. Any other option keeps the job at home. */
const TRAVELLING_OPTIONS = new Set(
  `account array begin chdir cluster cluster-constraint clusters comment constraint contiguous cpus-per-gpu
  cpus-per-task deadline delay-boot dependency error exclude extra gpus gpus-per-node gpus-per-task gres gres-flags hold
  ignore-pbs job-name kill-on-invalid-dep licenses mail-type mail-user mcs-label mem mem-per-cpu mem-per-gpu mincpus
  nice no-kill no-requeue nodelist nodes ntasks ntasks-per-core ntasks-per-node ntasks-per-socket open-mode output
  oversubscribe parsable partition prefer priority qos quiet requeue reservation signal switches threads-per-core time
  time-min tmp use-min-nodes verbose wait wait-all-nodes wckey wrap`.split(/\s+/),
);

/** These travel with some of their values. */
const TRAVELLING_VALUES: Record<string, RegExp> = {
  distribution: /^(block|cyclic)$/,
  export: /^ALL(,[A-Za-z_]\w*(=[^,"']*)?)*$/i,
  hint: /^(no)?multithread$/,
  input: /^\/dev\/null$/,
};

/** Slurm limits a script to 4 MiB, and Linux an environment to 2 MiB. The wrapper can make either several times larger. */
const MAX = { scriptChars: 2 ** 19, environmentChars: 2 ** 18, variables: 4_000 };

export function whyKeptHome(
  script: string,
  { options, env }: Pick<SubmissionInputs, 'options' | 'env'>,
): HomeReason | undefined {
  if (env.SLURM_JOB_ID) return { kind: 'within-job' };
  if (!/^0*1(-|$)/.test(options.nodes ?? '1')) return { kind: 'several-nodes' };
  // The wrapper would take such a job for a shrunk one.
  if (new RegExp(`^0*${SHRUNK_MEMORY_MB}(MB?)?$`, 'i').test(options.mem ?? ''))
    return { kind: 'cannot-shrink', subject: `--mem=${options.mem}` };
  const isLarge =
    script.length > MAX.scriptChars ||
    Object.keys(env).length > MAX.variables ||
    JSON.stringify(env).length > MAX.environmentChars;
  if (isLarge) return { kind: 'large-submission' };
  return optionProblem(options) ?? scriptProblem(script, 'ignore-pbs' in options);
}

function optionProblem(options: Record<string, string>): HomeReason | undefined {
  const [name, value = ''] =
    Object.entries(options).find(
      ([name, value]) => !TRAVELLING_OPTIONS.has(name) && !TRAVELLING_VALUES[name]?.test(value),
    ) ?? [];
  if (name === undefined) return undefined;
  // The value is left out, since that of --export may hold a secret.
  const needsLogin = name === 'get-user-env' || (name === 'export' && !/^ALL,/i.test(value));
  return { kind: needsLogin ? 'login-environment' : 'home-option', subject: `--${name}` };
}

function scriptProblem(script: string, ignoresPbs: boolean): HomeReason | undefined {
  // squeue and sacct can print a job's script too, but many a comment only tells the reader to run them.
  const asked = /scontrol/.exec(script) ?? /\b(squeue|sacct)\b/.exec(script.replace(/^[ \t]*#.*/gm, ''));
  if (asked) return { kind: 'asks-about-itself', subject: asked[0] };
  const [buffer] = /^#(DW|BB|BB_LUA)\b/m.exec(script) ?? [];
  if (buffer) return { kind: 'home-option', subject: `a ${buffer} line for a burst buffer` };
  const [foreign] = (ignoresPbs ? /^#SLURM\s+-/m : /^#(PBS|BSUB|SLURM\s+-)/m).exec(script) ?? [];
  return foreign ? { kind: 'not-understood', subject: `its ${foreign.split(/\s/)[0]} lines` } : undefined;
}
