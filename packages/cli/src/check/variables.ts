import { uniqBy } from 'es-toolkit';
import { type Finding, problem, remark } from './finding.ts';
import type { Trace } from './trace.ts';

const SET_BY_SHELL_OR_SITE =
  /^(INTERTIE_\w+|BASH\w*|PATH|\w+_PATH|\w*PYTHONPATH|LANG|CUDA_VISIBLE_DEVICES|RANDOM|SECONDS|LINENO|HOSTNAME|E?UID|PPID|IFS|OPT(ARG|IND)|REPLY|OLDPWD|SHELL|PIPESTATUS|FUNCNAME|EPOCH\w+)$/;

/** Variables that a scheduler sets only for a job that asks, each with the way to ask. */
const SET_ON_REQUEST: [RegExp, string][] = [
  [/^(SLURM_ARRAY_TASK_ID|PBS_ARRAY_INDEX|PBS_ARRAYID)$/, 'in an array. Give --array.'],
  [/^SLURM_CPUS_PER_TASK$/, 'for a job that asks. Give --cpus, or #SBATCH --cpus-per-task.'],
  [/^SLURM_(NTASKS|NPROCS)$/, 'for a job that asks. Give #SBATCH --ntasks.'],
];

export function variableFindings({ unset }: Trace, tags: string[]): Finding[] {
  const firstUses = uniqBy(unset, ({ name }) => name);
  return firstUses.flatMap(({ line, name }) => {
    if (SET_BY_SHELL_OR_SITE.test(name)) return [];
    const cure = SET_ON_REQUEST.find(([pattern]) => pattern.test(name))?.[1];
    if (cure) return problem(line, `$${name} is set only ${cure}`);
    const here = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    if (here !== undefined && !here.startsWith('/') && !name.startsWith('SLURM_'))
      return problem(line, `$${name} is set here, but your environment does not travel.`, {
        option: '--env',
        value: name,
      });
    const isPlace = here?.startsWith('/') || unset.some((use) => use.name === name && use.startsPath);
    if (isPlace && (tags.length === 0 || /SCRATCH|^WORK|^PROJECT/.test(name)))
      return problem(line, `$${name} is a place at one site. Use a relative path, or $TMPDIR.`);
    return /^[A-Z]/.test(name)
      ? remark(line, `$${name} will be empty, unless a tag or another file sets it.`)
      : [];
  });
}
