// Which scheduler a script was written for, and what its directives ask.
import { Directives } from './directives.ts';
import { type Directive, directivesOn } from './getopt.ts';
import type { HeaderLine } from './header.ts';
import { checkOtherSchedulers } from './other-schedulers.ts';
import { linesIn, translate } from './qsub/dialect.ts';
import { GRID_ENGINE } from './qsub/grid-engine.ts';
import { PBS } from './qsub/pbs.ts';
import type { Notify } from './script-error.ts';

export type Scheduler = 'slurm' | 'pbs' | 'grid-engine';

export interface Scheduling {
  /** The schedulers whose environment variables the script gets. */
  schedulers: Scheduler[];
  directives: Directives;
  /** A shell that overrides the "#!" line, or is used when there is none. */
  shell: string | undefined;
}

/** A script with no directives may have had its options on the command line of sbatch or qsub. */
const MENTIONS: [Scheduler, RegExp][] = [
  ['slurm', /SLURM_|\bsrun\b/],
  ['pbs', /\bPBS_[A-Z]/],
  ['grid-engine', /\bSGE_[A-Z]|\bNSLOTS\b/],
];

/** qsub gives a script with no "#!" line to the user's login shell, which is nearly always this one. */
const LOGIN_SHELL = '/bin/bash';

/** Each group of options describes one thing, so it must come wholly from one scheduler's directives. */
const GROUPS = [
  /^(nodes|n?tasks.*|cpus-.*|mincpus)$/,
  /^mem(-per-.*)?$/,
  /^(gpus.*|gres)$/,
  /^(output|error)$/,
  /requeue$/,
];

/** As in sbatch, #PBS lines add to #SBATCH lines. #$ lines count only where there are neither. */
export function schedulingOf(text: string, header: HeaderLine[], notify: Notify): Scheduling {
  const slurmLines = header.filter(({ marker }) => marker === 'SBATCH');
  const slurm = slurmLines.flatMap(directivesOn);
  const hasSlurm = slurmLines.length > 0;
  const pbsLines = slurm.some(({ option }) => option.name === 'ignore-pbs') ? [] : linesIn(text, PBS, notify);
  const gridEngineLines = linesIn(text, GRID_ENGINE, notify);
  const leading = hasSlurm ? '#SBATCH' : pbsLines.length > 0 ? '#PBS' : undefined;
  checkOtherSchedulers(text, leading ?? (gridEngineLines.length > 0 ? '#$' : undefined), notify);
  const hasShebang = text.trimStart().startsWith('#!');

  if (gridEngineLines[0] && !leading) {
    const { directives, shell } = translate(gridEngineLines, GRID_ENGINE, notify);
    return {
      schedulers: ['grid-engine'],
      directives: new Directives(directives, notify),
      shell: shell ?? (hasShebang ? undefined : LOGIN_SHELL),
    };
  }
  if (gridEngineLines[0])
    notify(gridEngineLines[0][0], `#$ lines are for Grid Engine, and are ignored beside ${leading} lines.`);
  if (pbsLines.length > 0) {
    const { directives, shell = LOGIN_SHELL } = translate(pbsLines, PBS, notify);
    return {
      schedulers: hasSlurm ? ['slurm', 'pbs'] : ['pbs'],
      directives: new Directives([...withoutOverridden(directives, slurm), ...slurm], notify),
      shell: hasShebang ? undefined : shell,
    };
  }
  const mentioned = MENTIONS.filter(([, pattern]) => pattern.test(text)).map(([scheduler]) => scheduler);
  return {
    schedulers: hasSlurm ? ['slurm'] : mentioned,
    directives: new Directives(slurm, notify),
    shell: undefined,
  };
}

function withoutOverridden(weaker: Directive[], stronger: Directive[]): Directive[] {
  const taken = GROUPS.filter((group) => stronger.some(({ option }) => group.test(option.name)));
  return weaker.filter(({ option }) => !taken.some((group) => group.test(option.name)));
}
