// A host fills a cell or a file's name into each word as it is. Inside `sh -c` the shell would then read it as code.
import { PLACEHOLDER } from '@intertie/protocol';
import { takeWhile, uniqBy } from 'es-toolkit';
import { type CodeWord, codeWordsOf } from './code-words.ts';
import { type Quoting, ShellScript } from './shell-script.ts';

/** The values that mean only themselves in each language. */
const HARMLESS = {
  shell: /^[\p{L}\p{M}\p{N}_.,/+:=@%-]+$/u,
  other: /^[\p{L}\p{M}\p{N}_.,/+:=% -]*$/u,
};

/** A negative number and a lone "-" are values. */
const OPTION = /^--?\p{L}/u;

const REFERENCES: Record<Quoting, (variable: string) => string> = {
  none: (variable) => `"\${${variable}}"`,
  single: (variable) => `'"\${${variable}}"'`,
  double: (variable) => `\${${variable}}`,
};

/** Holds a placeholder's place while the script is parsed. No shell gives these characters a meaning. */
const MARKER = /%intertie(\d+)%/g;

export interface Values {
  /** What each task has for each placeholder, by its name. The name of "{}" is empty. */
  byName: ReadonlyMap<string, readonly string[]>;
  errorAt(position: number, text: string): Error;
}

export interface TextCommand {
  command: string[];
  /** The files with a placeholder in their names that a shell script writes with ">". */
  written: string[];
}

export function isHarmlessInShell(value: string): boolean {
  return HARMLESS.shell.test(value);
}

/**
 * Rewrites a command so that every value arrives as text. `sh -c 'wc {a}'` gets {a} as an argument, and its script
 * refers to that. Where a value would still be read as code, this throws unless all values are harmless there.
 */
export function keepAsText(words: readonly string[], prefix: readonly string[], values: Values): TextCommand {
  const command = [...words];
  const written: string[] = [];
  // The prefix may itself end in `sh -c`, as an image's entry point can.
  const afterPrefix = codeWordsOf([...prefix, ...words])
    .map((code) => ({ ...code, position: code.position - prefix.length }))
    .filter(({ position }) => position >= 0);
  const code = uniqBy([...codeWordsOf(words), ...afterPrefix], ({ position }) => position);
  for (const word of takeWhile(words.slice(1), (each) => each !== '--'))
    requireNoStrayOption(/^\{([^{}]*)\}/.exec(word)?.[1], values);
  // Later words go first, so that the arguments that are added move no word that is still to come.
  for (const { position, program, language } of code.sort((a, b) => b.position - a.position)) {
    const word = words[position] ?? '';
    if (language !== 'script') {
      for (const [, , name] of word.matchAll(PLACEHOLDER))
        requireHarmless(name, { program, language }, values);
      continue;
    }
    const { script, names, targets } = withVariables(word, program, values);
    if (!/\b(cd|pushd)\b/.test(word)) written.push(...targets);
    if (names.length === 0) continue;
    command[position] = script;
    // The first word after the script is its $0.
    if (position === command.length - 1) command.push(program);
    command.splice(position + 2, 0, ...names.map((name) => `{${name}}`));
  }
  return { command, written };
}

function withVariables(
  original: string,
  shell: string,
  values: Values,
): { script: string; names: string[]; targets: string[] } {
  const known = [...values.byName.keys()];
  const marked = original.replace(PLACEHOLDER, (whole, _doubled, name) =>
    known.includes(name) ? `%intertie${known.indexOf(name)}%` : whole,
  );
  const [names, targets]: [string[], string[]] = [[], []];
  if (marked === original) return { script: original, names, targets };
  const parsed = new ShellScript(marked);
  const body = marked.replace(MARKER, (_marker, number: string, position: number) => {
    const name = known[Number(number)] ?? '';
    const { quoting, reader, target, startsArgument } = parsed.placeAt(position);
    if (startsArgument) requireNoStrayOption(name, values);
    if (target) targets.push(target.replace(MARKER, (_, each) => `{${known[Number(each)]}}`));
    if (reader) requireHarmless(name, reader, values);
    if (!quoting) {
      requireHarmless(name, { program: shell, language: 'shell' }, values);
      return `{${name}}`;
    }
    if (!names.includes(name)) names.push(name);
    return REFERENCES[quoting](variableAt(names.indexOf(name)));
  });
  const assignments = names.map((_, at) => `${variableAt(at)}="\${${at + 1}}"`).join(' ');
  return { script: `export ${assignments}; shift ${names.length}; ${body}`, names, targets };
}

function variableAt(position: number): string {
  return `_intertie_${position + 1}`;
}

/** A column of nothing but options, such as "--fast" and "--slow", is meant so. A host puts "./" before a file of --each. */
function requireNoStrayOption(name: string | undefined, values: Values): void {
  const all = (name && values.byName.get(name)) || [];
  const position = all.findIndex((value) => OPTION.test(value));
  if (position === -1 || all.every((value) => value === '' || OPTION.test(value))) return;
  throw values.errorAt(
    position,
    `A program would take ${JSON.stringify(all[position]?.slice(0, 80))} for an option where {${name}} stands. Change the cell, or write ./{${name}} for a file, --option={${name}} for a value, or -- before it.`,
  );
}

function requireHarmless(name: string | undefined, reader: Omit<CodeWord, 'position'>, values: Values): void {
  const all = (name !== undefined && values.byName.get(name)) || [];
  const harmless = HARMLESS[reader.language === 'other' ? 'other' : 'shell'];
  const position = all.findIndex((value) => !harmless.test(value));
  if (position === -1) return;
  const cure = name
    ? `Give --env 'VALUE={${name}}', and read the variable VALUE there`
    : 'Read the variable INTERTIE_ITEM there';
  throw values.errorAt(
    position,
    `${reader.program} would read ${JSON.stringify(all[position]?.slice(0, 80))} as code where {${name}} stands. ${cure}, or pass {${name}} as an argument of its own.`,
  );
}
