import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { type Assignment, type Command, forEachChild, type Redirect, type SyntaxNode } from 'unbash';
import { LineCounter } from './line-counter.ts';
import { MAKEFILES, makeCall } from './make.ts';
import { operandsOf, type Role } from './operand-roles.ts';
import { type Scope, UNKNOWN } from './scope.ts';
import { unwrap } from './wrappers.ts';

export interface PathUse {
  line: number;
  /** The path is relative to the script's first directory, unless it is absolute or starts with "~". */
  path: string;
  role: Role | 'assign';
  /** The use is inside a branch, so it may never happen. */
  conditional: boolean;
}

/** What a script names, in the order of its text. Nothing is run. */
export interface Trace {
  calls: { line: number; program: string; args: string[]; refusal?: string }[];
  paths: PathUse[];
  /** Variables that the script reads and never sets. */
  unset: { line: number; name: string; startsPath: boolean }[];
}

/** A placeholder for $PWD when the script starts, since the real path of the task's directory is not known yet. */
export const START_DIR = '/\x01';

/** Matches a quoted path such as "data.csv", and any write mode after it, as in open("out.csv", "w"). */
const QUOTED_PATH = /(["'])([\w~./-]+)\1(\s*,\s*["'][wa]b?["'])?/g;
const BRANCHES = new Set(['If', 'Case', 'Function']);
const SUBSHELLS = new Set(['Subshell', 'CommandExpansion']);
/** Deeper nesting is skipped, because it would overflow the stack. */
export const MAX_DEPTH = 200;

/** Traces a csh or fish script. With no parser for it, this finds only commands and words that look like paths. */
export function traceLines(text: string): Trace {
  const trace: Trace = { calls: [], paths: [], unset: [] };
  for (const [index, content] of text.split('\n').entries()) {
    const words = content.replace(/#.*/, '').replace(/["']/g, '').trim().split(/\s+/);
    const [program = '', ...args] = words.map((word) => (word.includes('$') ? UNKNOWN : word));
    trace.calls.push({ line: index + 1, program, args });
    const operands = [{ value: program, role: 'mention' as const }, ...operandsOf(program, args)];
    for (const { value, role } of operands)
      if (/^[\w~./-]+$/.test(value) && /[./]/.test(value))
        trace.paths.push({ line: index + 1, path: posix.normalize(value), role, conditional: true });
  }
  return trace;
}

/** Traces a script that is not shell, such as Python. This finds only string literals that look like paths. */
export function traceStrings(text: string): Trace {
  const paths: PathUse[] = [];
  for (const [index, content] of text.split('\n').entries())
    for (const [, , path = '', writeMode] of content.replace(/^\s*#.*/, '').matchAll(QUOTED_PATH)) {
      const role = writeMode ? 'write' : 'mention';
      paths.push({ line: index + 1, path: posix.normalize(path), role, conditional: false });
    }
  return { calls: [], paths, unset: [] };
}

/** Traces a script of a Bourne shell, from its syntax tree. */
export class ShellTracer {
  readonly trace: Trace = { calls: [], paths: [], unset: [] };
  #conditional = false;
  #depth = 0;
  readonly #lines: LineCounter;

  constructor(
    private readonly text: string,
    script: SyntaxNode,
    private readonly scope: Scope,
  ) {
    this.#lines = new LineCounter(text);
    this.#visit(script);
    this.trace.unset = this.trace.unset.filter(({ name }) => !scope.has(name));
  }

  #visit(node: SyntaxNode): void {
    if (this.#depth === MAX_DEPTH) return;
    this.#depth++;
    const wasConditional = this.#conditional;
    const directory = this.scope.get('PWD');
    this.#conditional ||= BRANCHES.has(node.type) || (node.type === 'AndOr' && node.operators.includes('||'));
    if (node.type === 'For') {
      const values = node.wordlist?.map((word) => this.scope.valueOf(word)) ?? [];
      for (const value of values) this.#addPath(node, value, 'mention');
      this.scope.set(node.name.value, UNKNOWN);
    }
    // A command's substitutions run before it does, and its redirections after it has read its words.
    forEachChild(node, (child) => {
      if (node.type !== 'Command' || child.type !== 'Redirect') this.#visit(child);
    });

    if (node.type === 'Command') this.#command(node);
    else if (node.type === 'Assignment') this.#assign(node);
    else if (node.type === 'Redirect') this.#redirect(node);
    else if (node.type === 'SimpleExpansion') this.#addIfUnset(node, node.text.slice(1));
    else if (
      node.type === 'ParameterExpansion' &&
      (node.operation?.type !== 'Default' || node.operation.operator.endsWith('?'))
    )
      this.#addIfUnset(node, node.parameter);
    if (SUBSHELLS.has(node.type)) this.scope.set('PWD', directory);
    this.#conditional = wasConditional;
    this.#depth--;
  }

  #command(node: Command): void {
    const words = [node.name, ...node.args].flatMap((word) =>
      word?.type === 'Word' ? this.scope.valueOf(word) : [],
    );
    const { words: unwrapped, refusal } = unwrap(words);
    const [program = '', ...args] = unwrapped;
    this.trace.calls.push({ line: this.#lines.lineOf(node), program, args, refusal });
    if (program.includes('/')) this.#addPath(node, program, 'run');
    const make = makeCall(program, args);
    if (make && !make.file) {
      const isHere = (name: string): boolean =>
        existsSync(this.#resolve(name).replace(START_DIR, '.').replaceAll(UNKNOWN, '*'));
      this.#addPath(node, MAKEFILES.find(isHere) ?? '', 'read');
    }
    for (const { value, role } of operandsOf(program, args)) this.#addPath(node, value, role);
    for (const redirect of node.redirects) if (redirect.type === 'Redirect') this.#visit(redirect);

    if (/^(read|mapfile|readarray|getopts|local|declare)$/.test(program))
      for (const name of args) this.scope.set(name, UNKNOWN);
    if (program === 'cd' || program === 'pushd') this.scope.set('PWD', this.#resolve(args.at(-1) ?? UNKNOWN));
    if (program === 'popd' || (program === 'cd' && args[0] === '-')) this.scope.set('PWD', START_DIR);
  }

  #assign(node: Assignment): void {
    const { name, value, append } = node;
    if (value.type === 'ArrayValue') {
      for (const word of value.elements) this.#addPath(word, this.scope.valueOf(word), 'mention');
      this.scope.set(name, UNKNOWN);
      return;
    }
    const text = this.scope.valueOf(value);
    this.scope.set(name, append ? UNKNOWN : text);
    for (const part of text.split(name.endsWith('PATH') ? ':' : '\n')) this.#addPath(node, part, 'assign');
  }

  #redirect(node: Redirect): void {
    if (node.target && !node.operator.endsWith('&'))
      this.#addPath(node, this.scope.valueOf(node.target), node.operator === '<' ? 'read' : 'write');
  }

  #addIfUnset(node: SyntaxNode, name: string): void {
    if (!/^[A-Za-z]\w*$/.test(name) || this.scope.has(name)) return;
    const startsPath = /^"?\//.test(this.text.slice(node.end, node.end + 2));
    this.trace.unset.push({ line: this.#lines.lineOf(node), name, startsPath });
  }

  #addPath(node: SyntaxNode, value: string, role: PathUse['role']): void {
    if (value === '' || value.includes('\n') || value.includes('://')) return;
    const resolved = this.#resolve(value);
    const path = resolved.startsWith(START_DIR)
      ? posix.normalize(`.${resolved.slice(START_DIR.length)}`)
      : resolved;
    this.trace.paths.push({ line: this.#lines.lineOf(node), path, role, conditional: this.#conditional });
  }

  #resolve(value: string): string {
    const isRooted = /^[/~]/.test(value) || value.startsWith(`${UNKNOWN}/`) || value === UNKNOWN;
    return isRooted ? value : `${this.scope.get('PWD')}/${value}`;
  }
}
