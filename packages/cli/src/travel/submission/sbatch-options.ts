// Reads options as sbatch does. What it cannot read it does not judge, since the real sbatch gets the same words.
import { attempt } from 'es-toolkit';
import { splitWords } from '../../sbatch/header.ts';
import { optionsNamed, SLURM_OPTIONS } from '../../sbatch/slurm-options.ts';

export interface GivenOption {
  name: string;
  value: string;
  /** Words that give this option alone. */
  words: string[];
}

export interface ReadWords {
  options: GivenOption[];
  /** From the first word that is no option, or no known one. */
  rest: string[];
  /** The spelling of an option that is unknown, ambiguous or malformed. */
  unknown?: string;
}

const SYNONYMS: Record<string, string> = { 'tasks-per-node': 'ntasks-per-node', cluster: 'clusters' };

/** Most variables are named after their option, as SBATCH_MEM_PER_CPU is. These are not. */
const OPTION_BY_VARIABLE: Record<string, string> = {
  SBATCH_ARRAY_INX: 'array',
  SBATCH_BURST_BUFFER: 'bb',
  SBATCH_CPU_FREQ_REQ: 'cpu-freq',
  SBATCH_MEM_PER_NODE: 'mem',
  SBATCH_TIMELIMIT: 'time',
  SLURM_CLUSTERS: 'clusters',
  SLURM_HINT: 'hint',
  SLURM_HOSTFILE: 'nodefile',
};

/** Options whose variable matters to a copy. What the other variables ask for shows in the job that Slurm lists. */
const OPTIONS_WITH_VARIABLES =
  `acctg-freq batch clusters container core-spec cpus-per-gpu distribution error exclusive
  export get-user-env gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task hint ignore-pbs input job-name
  mem-bind mem-per-gpu network open-mode output overcommit profile signal thread-spec threads-per-core tres-bind
  tres-per-task`.split(/\s+/);

/** By the rules of getopt_long(3), up to the first word that is no option. */
export function readWords(words: string[]): ReadWords {
  const options: GivenOption[] = [];
  const rest = [...words];
  for (let word = rest[0]; word !== undefined && /^-./s.test(word); word = rest[0]) {
    if (word === '--') return { options, rest: rest.slice(1) };
    const [, long, assigned] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const attached = long === undefined ? word.slice(2) || undefined : assigned;
    const [option, other] =
      long === undefined
        ? SLURM_OPTIONS.filter(({ letter }) => letter === word[1])
        : optionsNamed(SLURM_OPTIONS, long);
    const takesNext = option?.value === 'required' && attached === undefined;
    if (
      !option ||
      other ||
      (takesNext && rest.length < 2) ||
      (option.value === 'none' && assigned !== undefined)
    )
      return { options, rest, unknown: long === undefined ? word.slice(0, 2) : `--${long}` };
    const name = SYNONYMS[option.name] ?? option.name;
    if (option.value === 'none' && attached) {
      options.push({ name, value: '', words: [word.slice(0, 2)] });
      rest[0] = `-${attached}`;
    } else {
      const own = rest.splice(0, takesNext ? 2 : 1);
      options.push({ name, value: own[1] ?? attached ?? '', words: own });
    }
  }
  return { options, rest };
}

/** The #SBATCH lines before the first command. */
export function directiveLines(script: string): string[] {
  const header = script.slice(0, /(^|\n)[ \t\r\f\v]*[^# \t\n\r\f\v]/.exec(script)?.index);
  return header.split('\n').filter((line) => line.startsWith('#SBATCH'));
}

/** sbatch joins the words of all its lines. Its backslashes and empty words follow rules of their own. */
export function readDirectives(lines: string[]): ReadWords {
  const [, words] = attempt(() => lines.flatMap((line) => splitWords(line.slice('#SBATCH'.length), 0)));
  const isPlain = words && !words.includes('') && !lines.some((line) => /\\|[^\S \t]/.test(line));
  return isPlain ? readWords(words) : { options: [], rest: [], unknown: 'its #SBATCH lines' };
}

export function optionsInVariables(env: Record<string, string>): Record<string, string> {
  const regular = OPTIONS_WITH_VARIABLES.map((name) => [
    `SBATCH_${name.toUpperCase().replaceAll('-', '_')}`,
    name,
  ]);
  return Object.fromEntries(
    [...Object.entries(OPTION_BY_VARIABLE), ...regular].flatMap(([variable = '', name]) =>
      variable in env ? [[name, env[variable]]] : [],
    ),
  );
}

export function byName(options: GivenOption[]): Record<string, string> {
  return Object.fromEntries(options.map(({ name, value }) => [name, value]));
}
