// A conservative analysis of a script, used to refuse it. Where `trace.ts` makes a best guess, this says "unknown".
import { posix } from 'node:path';
import {
  type AndOr,
  type Command,
  forEachChild,
  type Redirect,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { makesNoFile } from './file-effects.ts';
import { LineCounter } from './line-counter.ts';
import { type Scope, UNKNOWN } from './scope.ts';
import { MAX_DEPTH, START_DIR } from './trace.ts';

export interface ScriptCommand {
  line: number;
  words: string[];
  directory: string;
  /** The files that the command redirects with "<" and ">". */
  reads: string[];
  writes: string[];
  /** The script reaches this command unless it has already failed, and does not test whether the command succeeds. */
  isSure: boolean;
  /** The script has sourced a file or changed PATH by now, so it may have a real `module` or `conda`. */
  isSetUp: boolean;
}

/** After one of these commands, it is unknown whether the rest of the script runs. */
const MAY_SKIP_THE_REST = /^(exit|return|exec|break|continue|eval|alias)$/;
const SETS_VARIABLES = /^(read|mapfile|readarray|getopts|local|declare|typeset|unset|let|printf)$/;
const TESTS_EXIT_CODE = /(=|\[|\(\(|\bcase|\btest) *"?\$(\?|\{PIPESTATUS)/;
const LOOK_AHEAD_CHARS = 200;
const SCRIPT_ARGUMENTS = [...'123456789'];

interface Context {
  /** The syntax node certainly runs, and the variables that it sets stay set. */
  runs: boolean;
  /** The script handles a failure of this node, as in `if` or before "||". */
  isTested: boolean;
  /** The previous command has just failed, as on the right of "||". */
  hasFailed?: boolean;
  depth: number;
}

/** Lists all of a script's commands, in the order of its text. */
export class CommandSequence {
  readonly commands: ScriptCommand[] = [];
  readonly #lines: LineCounter;
  /** Maps each function to the program that replaces its calls: ":" if it makes no file, and otherwise UNKNOWN. */
  readonly #functions = new Map<string, string>();
  /** Variables that a branch, a function or a loop sets. Their values are never known again. */
  readonly #unpredictable = new Set<string>();
  #mayHaveEnded = false;
  #isSetUp = false;

  constructor(
    private readonly text: string,
    script: SyntaxNode,
    private readonly scope: Scope,
  ) {
    this.#lines = new LineCounter(text);
    this.#visit(script, { runs: true, isTested: false, depth: 0 });
  }

  #visit(node: SyntaxNode, outer: Context): void {
    if (outer.depth === MAX_DEPTH) {
      this.#mayHaveEnded = true;
      return;
    }
    const context = { ...outer, depth: outer.depth + 1 };
    if (node.type === 'For' || node.type === 'Select') this.#set(node.name.value, UNKNOWN, false);
    if (node.type === 'Command') this.#command(node, context);
    else if (node.type === 'Function') this.#define(node, node.name.value, context);
    else if (node.type === 'Redirect') this.#record(node, [':'], [node], { ...context, runs: false });
    else {
      // Arithmetic may assign to any name in it.
      if (node.type === 'ArithmeticWord') this.#set(node.value, UNKNOWN, false);
      forEachChild(node, (child) => this.#visit(child, contextOf(child, node, context)));
    }
  }

  #define(node: SyntaxNode, name: string, context: Context): void {
    const [start, earlier] = [this.commands.length, this.#functions.get(name)];
    this.#functions.set(name, UNKNOWN);
    forEachChild(node, (child) => this.#visit(child, { ...context, runs: false }));
    const body = this.commands.slice(start);
    if (earlier !== UNKNOWN && body.every(({ words, writes }) => writes.length === 0 && makesNoFile(words)))
      this.#functions.set(name, ':');
  }

  #command(node: Command, context: Context): void {
    // Substitutions run first, each in a shell of its own.
    forEachChild(node, (child) =>
      child.type === 'Redirect'
        ? forEachChild(child, (part) => this.#visit(part, { ...context, runs: false }))
        : this.#visit(child, { ...context, runs: false }),
    );
    const words = [node.name, ...node.args].flatMap((word) =>
      word?.type === 'Word' ? this.#valueOf(word) : [],
    );
    const redirects = node.redirects.filter((redirect) => redirect.type === 'Redirect');
    const substitute = this.#functions.get(words[0] ?? '');
    this.#record(node, substitute ? [substitute] : words, redirects, context);

    const [program, ...args] = words;
    for (const part of [...node.prefix, ...node.args]) {
      if (part.type !== 'Assignment') continue;
      const persists = program === undefined || (program === 'export' && !node.prefix.includes(part));
      const word = persists && !part.append && !part.index && part.value.type === 'Word' && part.value;
      this.#set(part.name, word ? this.#valueOf(word) : UNKNOWN, context.runs);
    }
    if (program !== undefined) this.#applyEffects(program, args, context);
  }

  #applyEffects(program: string, args: string[], { runs, hasFailed }: Context): void {
    const isFailure = program === 'exit' && (hasFailed || /^[1-9]\d?$/.test(args[0] ?? ''));
    const onlyRedirects = program === 'exec' && args.length === 0;
    if (MAY_SKIP_THE_REST.test(program) && !isFailure && !onlyRedirects) this.#mayHaveEnded = true;
    if (program === 'source' || program === '.') this.#isSetUp = true;
    if (SETS_VARIABLES.test(program)) for (const name of args) this.#set(name, UNKNOWN, false);
    if (program === 'shift' || (program === 'set' && args.includes('--')))
      for (const name of SCRIPT_ARGUMENTS) this.#set(name, UNKNOWN, false);
    if (/^(cd|pushd|popd)$/.test(program)) {
      const [path = '-', more] = args;
      const isPlain = program === 'cd' && more === undefined && !path.startsWith('-');
      this.#set('PWD', isPlain ? resolve(this.scope.get('PWD'), path) : UNKNOWN, runs);
    }
  }

  #record(node: SyntaxNode, words: string[], redirects: Redirect[], { runs, isTested }: Context): void {
    const targets = (operators: RegExp): string[] =>
      redirects
        .flatMap(({ operator, target }) => (target && operators.test(operator) ? this.#valueOf(target) : []))
        .filter((target) => !/^(\d+|-)$/.test(target));
    const after = this.text.slice(node.end, node.end + LOOK_AHEAD_CHARS);
    const isTestedNext = after.split(/\n\s*/, 2).some((line) => TESTS_EXIT_CODE.test(line));
    this.commands.push({
      line: this.#lines.lineOf(node),
      words,
      directory: this.scope.get('PWD'),
      reads: targets(/^<$/),
      writes: targets(/>/),
      isSure: runs && !isTested && !this.#mayHaveEnded && !isTestedNext,
      isSetUp: this.#isSetUp,
    });
  }

  #set(name: string, value: string, isSure: boolean): void {
    if (name === 'PATH') this.#isSetUp = true;
    if (!isSure) this.#unpredictable.add(name);
    this.scope.set(name, this.#unpredictable.has(name) ? UNKNOWN : value);
  }

  #valueOf(word: Word): string {
    // The default in ${NAME:-default} may not apply, since a tag's set-up can set any variable.
    const isPlain = (part: WordPart): boolean =>
      part.type === 'DoubleQuoted'
        ? part.parts.every(isPlain)
        : part.type !== 'ParameterExpansion' || !part.operation;
    if (word.parts && !word.parts.every(isPlain)) return UNKNOWN;
    const value = this.scope.valueOf(word);
    // The shell would split this value into words, or expand it as a glob.
    return word.parts && (value === '' || /[\s*?[]/.test(value)) && !/^(".*"|'.*')$/s.test(word.text)
      ? UNKNOWN
      : value;
  }
}

function contextOf(child: SyntaxNode, parent: SyntaxNode, context: Context): Context {
  switch (parent.type) {
    case 'Script':
    case 'CompoundList':
    case 'BraceGroup':
    case 'Redirected':
      return context;
    case 'Statement':
      return parent.background && changesShell(child) ? { ...context, runs: false } : context;
    case 'Pipeline': {
      const isTested = context.isTested || parent.prefixes.some(({ type }) => type === 'Negation');
      const runs = context.runs && (parent.commands.length === 1 || !changesShell(child));
      return { ...context, isTested, runs };
    }
    case 'AndOr':
      return contextInList(child, parent, context);
    case 'For': {
      const loopsAtLeastOnce = (parent.wordlist ?? []).some(({ text }) => /^[\w{]/.test(text));
      return { ...context, runs: context.runs && loopsAtLeastOnce && !changesShell(child) };
    }
    default:
      return { ...context, runs: false };
  }
}

/** The context of one command in a list such as "cd data && ./prepare || exit". */
function contextInList(child: SyntaxNode, { commands, operators }: AndOr, context: Context): Context {
  const [first, last] = [commands[0], commands.at(-1)];
  const onlyExitsOnFailure =
    operators.indexOf('||') === operators.length - 1 && last !== undefined && isFailingExit(last);
  if (onlyExitsOnFailure && child === last) return { ...context, runs: false, hasFailed: true };
  const followsSetUp =
    child === commands[1] && operators[0] === '&&' && first && /^(cd|mkdir|module)$/.test(nameOf(first));
  const isHandled = (operators.includes('||') && !onlyExitsOnFailure) || child.type !== 'Command';
  const runs = context.runs && (child === first || Boolean(followsSetUp));
  return { ...context, isTested: context.isTested || isHandled, runs };
}

function isFailingExit(node: SyntaxNode): boolean {
  return (
    node.type === 'Command' && nameOf(node) === 'exit' && /^([1-9]\d?|\$\?)$/.test(node.args[0]?.text ?? '$?')
  );
}

function nameOf(node: SyntaxNode): string {
  return node.type === 'Command' ? (node.name?.value ?? '') : '';
}

/** Whether the node may set a variable or the directory. Such changes cannot be tracked in a loop or a subshell. */
function changesShell(node: SyntaxNode, depth = 0): boolean {
  let changes = depth === MAX_DEPTH || node.type === 'Assignment' || /^(cd|pushd|popd)$/.test(nameOf(node));
  if (!changes) {
    forEachChild(node, (child) => {
      changes ||= changesShell(child, depth + 1);
    });
  }
  return changes;
}

/** Makes a path absolute. START_DIR stands for the task's directory, whose real path is not known yet. */
export function resolve(directory: string, path: string): string {
  if (path.includes(UNKNOWN) || path.startsWith('~') || path === '') return UNKNOWN;
  if (path.startsWith('/')) return posix.normalize(path);
  return directory.startsWith(START_DIR) ? posix.join(directory, path) : UNKNOWN;
}
