// The directives of PBS and Grid Engine are read by turning each into the options of sbatch that mean the same.
import { InvalidArgumentError } from 'commander';
import { union } from 'es-toolkit';
import type { Directive } from '../getopt.ts';
import { splitWords } from '../header.ts';
import { LineError, type Notify } from '../script-error.ts';
import { slurmOption } from '../slurm-options.ts';

/** One option of qsub, or one resource of its -l, as the script has it. */
export interface QsubOption {
  /** The name is written as in "-N" or "-l walltime". */
  name: string;
  value: string;
  line: number;
  written: string;
}

export interface Dialect {
  marker: '#PBS' | '#$';
  /** Grid Engine reads directives below the first command too. */
  readsWholeScript: boolean;
  /** How many words follow each option. */
  arity: Record<string, number>;
  /** Options that would change the result, each with what to do instead. */
  refused: Record<string, string>;
  /** Converts the options. Any option that this does not read is ignored, with a notice. */
  translate(options: QsubOptions): void;
}

export interface Translation {
  directives: Directive[];
  /** The shell that -S names. */
  shell: string | undefined;
}

/** Builds `arity`: the options in the first list take no word, those in the second take one, and so on. */
export function arities(...lists: string[]): Record<string, number> {
  return Object.fromEntries(
    lists.flatMap((list, words) => list.split(/\s+/).map((name) => [`-${name}`, words])),
  );
}

/** Hands a dialect the options that it asks for, and collects the directives that it makes of them. */
export class QsubOptions {
  readonly directives: Directive[] = [];
  readonly #asked = new Set<string>();
  readonly #ignored: string[] = [];

  constructor(private readonly given: QsubOption[]) {}

  /** Calls `read` for each option with one of these names, in the script's order. */
  each(names: string | string[], read: (value: string) => Record<string, string | number> | undefined): void {
    const wanted = [names].flat();
    for (const name of wanted) this.#asked.add(name);
    for (const { value, line, written } of this.given.filter(({ name }) => wanted.includes(name))) {
      try {
        for (const [name, setting] of Object.entries(read(value) ?? {}))
          this.directives.push({ option: slurmOption(name), value: String(setting), line, written });
      } catch (error) {
        if (!(error instanceof InvalidArgumentError)) throw error;
        throw new LineError(line, `${written} cannot be used. ${error.message}`);
      }
    }
  }

  last(name: string): string | undefined {
    this.#asked.add(name);
    return this.given.findLast((option) => option.name === name)?.value;
  }

  has(name: string): boolean {
    return this.given.some((option) => option.name === name);
  }

  /** Reports that a part of an option is ignored, although the option itself was read. */
  ignore(name: string): void {
    this.#ignored.push(name);
  }

  get ignored(): string[] {
    const unasked = this.given.map(({ name }) => name).filter((name) => !this.#asked.has(name));
    return union(unasked, this.#ignored);
  }
}

export function linesIn(text: string, dialect: Dialect, notify: Notify): [line: number, text: string][] {
  const found: [number, string][] = [];
  let hasEnded = false;
  for (const [index, untrimmed] of text.split('\n').entries()) {
    const content = untrimmed.trim();
    const rest = content.slice(dialect.marker.length);
    // "#$HOME/run" and "#PBS script" are comments.
    if (!content.startsWith(dialect.marker) || !/^\s*[-\u2010-\u2015\u2212]+[A-Za-z@]/.test(rest)) {
      // A here-document ("<<") may hold another script with its own directives.
      hasEnded ||= dialect.readsWholeScript ? /^[^#]*<</.test(content) : /^[^#:]/.test(content);
    } else if (hasEnded) {
      notify(
        index + 1,
        `This ${dialect.marker} line, and any after it, is ignored. Directives go above the first command.`,
      );
      break;
    } else found.push([index + 1, rest]);
  }
  return found;
}

export function translate(lines: [number, string][], dialect: Dialect, notify: Notify): Translation {
  const options = new QsubOptions(
    lines.flatMap(([line, text]) => optionsOn(splitWords(text, line), line, dialect)),
  );
  dialect.translate(options);
  // A list may name a shell for each host.
  const shell = options.last('-S')?.replace(/[@,].*/s, '');
  const ignored = options.ignored.join(', ');
  if (ignored) notify(undefined, `Ignored, as making sense at only one site: ${dialect.marker} ${ignored}.`);
  return { directives: options.directives, shell };
}

function optionsOn(words: string[], line: number, { marker, arity, refused }: Dialect): QsubOption[] {
  const options: QsubOption[] = [];
  for (let at = 0; at < words.length; ) {
    const word = words[at++] ?? '';
    const isKnown = (name: string): boolean => Object.hasOwn(arity, name) || Object.hasOwn(refused, name);
    // PBS takes a value without a space, as in -lwalltime=60.
    const name = isKnown(word) || marker === '#$' ? word : word.slice(0, 2);
    if (!isKnown(name) || (name !== word && arity[name] === 0))
      throw new LineError(
        line,
        `${marker} ${word} is not an option that qsub is known to have. Check its spelling, or remove it.`,
      );
    const count = arity[name] ?? 0;
    const values = name === word ? words.slice(at, at + count) : [word.slice(2)];
    if (name === word) at += count;
    if (values.length < count) throw new LineError(line, `${marker} ${name} lacks a value. Add it.`);
    for (const option of split(name, values.join(' '))) {
      if (Object.hasOwn(refused, option.name))
        throw new LineError(
          line,
          `${marker} ${option.name} is not supported, and would change the result. ${refused[option.name]}`,
        );
      options.push({ ...option, line, written: `${marker} ${option.written}` });
    }
  }
  return options;
}

/** -l and -W hold lists of settings, each of which counts by itself. */
function split(name: string, value: string): Omit<QsubOption, 'line'>[] {
  if (name !== '-l' && name !== '-W') return [{ name, value, written: `${name} ${value}`.trim() }];
  return value
    .split(name === '-l' ? ',' : /,(?=\w+=)/)
    .filter(Boolean)
    .map((setting) => {
      const [key = '', given = ''] = setting.split(/=(.*)/s);
      return { name: `${name} ${key.trim()}`, value: given, written: `${name} ${setting}` };
    });
}
