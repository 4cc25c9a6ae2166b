// Says how a shell would read the text at some position of its script.
import { type Command, type ParsedScript, parse, type SyntaxNode, type Word } from 'unbash';
import { type CodeWord, codeWordsOf, stdinReaderOf } from './code-words.ts';

export type Quoting = 'none' | 'single' | 'double';

export interface Place {
  /** Undefined where a variable would not arrive as plain text, as in arithmetic or a quoted here-document. */
  quoting: Quoting | undefined;
  /** Set if the script hands the text to a program that reads it as code. */
  reader: Omit<CodeWord, 'position'> | undefined;
  /** The file that is written, if the text is a part of the word after ">". */
  target: string | undefined;
  /** The text begins an argument of a program, where a leading "-" would make an option. */
  startsArgument: boolean;
}

/** Within these, a variable is evaluated, is not expanded, or is quoted by rules that differ between shells. */
const SPECIAL =
  /^(Arithmetic|ParameterExpansion|AnsiC|LocaleString|ExtendedGlob|Glob|BraceExpansion|HereDocDelimiter)/;
const NUMERIC_TEST = /^-(eq|ne|lt|le|gt|ge|v)$/;

export class ShellScript {
  readonly #syntax: ParsedScript;

  constructor(private readonly text: string) {
    // The parser's nodes compute their children on demand, and JSON is its public way to list them all.
    this.#syntax = JSON.parse(JSON.stringify(parse(text)));
  }

  placeAt(position: number): Place {
    const path = pathTo(this.#syntax, position) ?? [];
    const [word, redirect] = [
      path.findLast((node) => node.type === 'Word'),
      path.findLast((node) => node.type === 'Redirect'),
    ];
    const isTarget = redirect?.operator === '>' && redirect.target === word && !/[$`]/.test(word?.text ?? '');
    const command = path.findLast((node) => node.type === 'Command');
    const words = command ? wordsOf(command) : [];
    const earlier = words.slice(0, Math.max(0, word ? words.indexOf(word) : 0));
    // In v=$(wc {a}), the variable gets a command's output and not the text.
    const owner = path.findLast((node) => node.type === 'Assignment' || node.type === 'Command');
    const variable = owner?.type === 'Assignment' ? owner.name : undefined;
    return {
      startsArgument:
        earlier.length > 0 &&
        !earlier.some(({ value }) => value === '--') &&
        /^["']*$/.test(this.text.slice(word?.pos, position)),
      quoting: this.#syntax.errors?.length ? undefined : this.#quotingOf(path, position),
      reader: readerOf(path, position) ?? (variable ? this.#readerOfVariable(variable) : undefined),
      target: isTarget ? word?.value : undefined,
    };
  }

  /** Finds a use of the variable as code, as in `cmd="wc {a}"; eval "$cmd"`. */
  #readerOfVariable(variable: string): Place['reader'] {
    for (const { index, 1: name } of this.text.matchAll(/\$\{?(\w+)/g)) {
      const path = (name === variable && pathTo(this.#syntax, index)) || [];
      const isExpanded = /^(Simple|Parameter)Expansion$/.test(path.at(-1)?.type ?? '');
      const reader = isExpanded ? readerOf(path, index) : undefined;
      if (reader) return reader;
    }
    return undefined;
  }

  #quotingOf(path: SyntaxNode[], position: number): Quoting | undefined {
    if (path.some((node) => isSpecial(node, position))) return undefined;
    const [parent, leaf] = [path.at(-2)?.type, path.at(-1)?.type];
    if (leaf === 'SingleQuoted') return 'single';
    // A backslash would escape the start of the variable.
    if (/(?<!\\)(\\\\)*\\$/.test(this.text.slice(Math.max(0, position - 64), position))) return undefined;
    if (leaf === 'HereDocBody') return 'double';
    if (leaf === 'Literal' && (parent === 'DoubleQuoted' || parent === 'HereDocBody')) return 'double';
    return leaf === 'Word' || leaf === 'Literal' ? 'none' : undefined;
  }
}

/** The nodes from `value` down to the innermost one at the position. A here-document lies outside its command. */
function pathTo(value: unknown, position: number): SyntaxNode[] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const own = 'type' in value ? [value as SyntaxNode] : [];
  // The positions within backquotes may count from another start.
  for (const child of own.some(isBackquoted) ? [] : Object.values(value)) {
    const path = pathTo(child, position);
    if (path) return [...own, ...path];
  }
  return own.some((node) => holds(node, position)) ? own : undefined;
}

function holds(node: { pos: number; end: number } | undefined, position: number): boolean {
  return node !== undefined && node.pos <= position && position < node.end;
}

function isBackquoted(node: SyntaxNode): boolean {
  return node.type === 'CommandExpansion' && node.text.startsWith('`');
}

function isSpecial(node: SyntaxNode, position: number): boolean {
  if (node.type === 'HereDoc') return node.delimiter?.quoted ?? true;
  if (node.type === 'Assignment') return holds(node.index, position);
  if (node.type === 'TestBinary' || node.type === 'TestUnary') return NUMERIC_TEST.test(node.operator);
  return SPECIAL.test(node.type) || isBackquoted(node);
}

function readerOf(path: SyntaxNode[], position: number): Place['reader'] {
  const readers = path.flatMap((node, depth): NonNullable<Place['reader']>[] => {
    if (node.type === 'Pipeline')
      return node.commands.flatMap((later) =>
        later.type === 'Command' && later.pos > position ? (stdinReaderOf(valuesOf(later)) ?? []) : [],
      );
    if (node.type !== 'Command') return [];
    const isStdin =
      /^Here/.test(path[depth + 1]?.type ?? '') ||
      path.slice(depth).some(({ type }) => type === 'ProcessSubstitution');
    const [words, fromStdin] = [wordsOf(node), isStdin ? stdinReaderOf(valuesOf(node)) : undefined];
    const code = codeWordsOf(valuesOf(node)).filter((each) => holds(words[each.position], position));
    return fromStdin ? [fromStdin, ...code] : code;
  });
  return readers.find(({ language }) => language !== 'other') ?? readers[0];
}

function wordsOf({ name, suffix }: Command): Word[] {
  return [name, ...suffix].filter((word) => word?.type === 'Word');
}

function valuesOf(command: Command): string[] {
  return wordsOf(command).map(({ value }) => value);
}
