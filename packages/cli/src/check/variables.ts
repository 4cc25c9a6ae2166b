import { uniqBy } from 'es-toolkit';
import { type Findings, problem, remark } from './finding.ts';
import type { Trace } from './trace.ts';

const SET_BY_SHELL_OR_SITE =
  /^(INTERTIE_\w+|BASH\w*|PATH|\w+_PATH|\w*PYTHONPATH|LANG|CUDA_VISIBLE_DEVICES|RANDOM|SECONDS|LINENO|HOSTNAME|E?UID|PPID|IFS|OPT(ARG|IND)|REPLY|OLDPWD|SHELL|PIPESTATUS|FUNCNAME|EPOCH\w+)$/;

/** Variables that a scheduler sets only for a job that asks, each with the way to ask. */
const SET_ON_REQUEST: [RegExp, string][] = [
  [/^(SLURM_ARRAY_TASK_ID|PBS_ARRAY_INDEX|PBS_ARRAYID)$/, 'in an array. Give --array.'],
  [/^SLURM_CPUS_PER_TASK$/, 'for a job that asks. Give --cpus, or #SBATCH --cpus-per-task.'],
  [/^SLURM_(NTASKS|NPROCS)$/, 'for a job that asks. Give #SBATCH --ntasks.'],
];

export function* variableFindings({ unset }: Trace, tags: string[]): Findings {
  for (const { line, name } of uniqBy(unset, (use) => use.name)) {
    if (SET_BY_SHELL_OR_SITE.test(name)) continue;
    const cure = SET_ON_REQUEST.find(([pattern]) => pattern.test(name))?.[1];
    const here = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    const isPath = here?.startsWith('/') || unset.some((use) => use.name === name && use.startsPath);
    const add = { option: '--env', value: name } as const;
    if (cure) yield problem(line, `$${name} is set only ${cure}`);
    else if (here !== undefined && !here.startsWith('/') && !name.startsWith('SLURM_'))
      yield problem(line, `$${name} is set here, but your environment does not travel.`, add);
    else if (isPath && (tags.length === 0 || /SCRATCH|^WORK|^PROJECT/.test(name)))
      yield problem(line, `$${name} is a place at one site. Use a relative path, or $TMPDIR.`);
    else if (/^[A-Z]/.test(name))
      yield remark(line, `$${name} will be empty, unless a tag or another file sets it.`);
  }
}
