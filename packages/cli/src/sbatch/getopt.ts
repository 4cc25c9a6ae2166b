import type { HeaderLine } from './header.ts';
import { LineError } from './script-error.ts';
import { optionsNamed, SLURM_OPTIONS, type SlurmOption } from './slurm-options.ts';

const MAX_OPTIONS_PER_LINE = 1_000;

export interface Directive {
  option: SlurmOption;
  value: string;
  line: number;
  /** The original text, if the directive was translated from another scheduler's. */
  written?: string;
}

/** The options on one #SBATCH line, by the rules of getopt_long(3). */
export function directivesOn({ line, words }: HeaderLine): Directive[] {
  const directives: Directive[] = [];
  const left = [...words];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const [, name, assigned] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const [, letter, attached] = /^-([^-])(.+)?$/s.exec(word) ?? [];
    const option = name ? longOption(name, line) : shortOption(letter, word, line);
    let value = assigned ?? attached;
    if (option.value === 'none' && attached) left.unshift(`-${attached}`);
    if (option.value === 'none' && assigned !== undefined)
      throw new LineError(line, `--${option.name} takes no value. Remove "=${assigned}".`);
    if (option.value === 'required') {
      value ??= left.shift();
      // Script templates leave a site's own setting unset by giving it an empty value.
      if (value === undefined || value === '=' || (value === '' && option.treatment.kind !== 'site-only'))
        throw new LineError(
          line,
          `--${option.name} has no value. Write --${option.name}=VALUE, with no spaces.`,
        );
    }
    if (directives.push({ option, value: value ?? '', line }) > MAX_OPTIONS_PER_LINE)
      throw new LineError(line, `It has over ${MAX_OPTIONS_PER_LINE} options. Give each only once.`);
  }
  return directives;
}

function longOption(given: string, line: number): SlurmOption {
  const candidates = optionsNamed(SLURM_OPTIONS, given);
  const [option, other] = candidates;
  if (!option) throw unknown(`--${given}`, line);
  if (!other) return option;
  const names = candidates.map(({ name }) => `--${name}`).join(' or ');
  throw new LineError(line, `--${given} could be ${names}. Write it in full.`);
}

function shortOption(letter: string | undefined, word: string, line: number): SlurmOption {
  if (/^(hetjob|packjob|:)$/i.test(word))
    throw new LineError(line, `${word} is not supported. Submit each part of a heterogeneous job by itself.`);
  if (letter === undefined) {
    throw new LineError(
      line,
      `${JSON.stringify(word)} belongs to no option. Put a value with spaces in quotes, and # before a comment.`,
    );
  }
  const option = SLURM_OPTIONS.find((each) => each.letter === letter);
  if (!option) throw unknown(`-${letter}`, line);
  return option;
}

function unknown(spelling: string, line: number): LineError {
  return new LineError(
    line,
    `${spelling} is not an option of sbatch. Check its spelling. Intertie's own go on #INTERTIE lines.`,
  );
}
