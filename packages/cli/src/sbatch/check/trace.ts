import { posix } from 'node:path';
import { type Assignment, type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { operandsOf, type Role } from './roles.ts';
import { type Scope, UNKNOWN } from './scope.ts';

export interface PathUse {
  line: number;
  /** From the directory that the script starts in, unless it is absolute or starts with "~". */
  path: string;
  role: Role | 'assign';
  /** The script may end without having come here. */
  conditional: boolean;
}

/** What a script names, in the order of its text. Nothing is run. */
export interface Trace {
  calls: { line: number; program: string; args: string[] }[];
  paths: PathUse[];
  /** Variables that it reads and never sets. */
  unset: { line: number; name: string; startsPath: boolean }[];
}

/** The directory that the script starts in, as the value of $PWD. */
export const START = '/\x01';

const BRANCHES = new Set(['If', 'Case', 'Function']);
const SUBSHELLS = new Set(['Subshell', 'CommandExpansion']);
/** What is nested deeper is not looked at, since that would use up the stack. */
const MAX_DEPTH = 200;
const WRAPPERS = /^(exec|time|nice|nohup|command)$/;

export function traceShell(text: string, scope: Scope): Trace {
  return new Tracer(text, scope).trace;
}

/** Of a script in another language, only the strings can be read. */
export function traceStrings(text: string): Trace {
  const paths = text.split('\n').flatMap((content, index) =>
    [...content.replace(/^\s*#.*/, '').matchAll(/(["'])([\w~./-]+)\1(\s*,\s*["'][wa]b?["'])?/g)].map(
      ([, , path = '', writes]): PathUse => ({
        line: index + 1,
        path: posix.normalize(path),
        role: writes ? 'write' : 'mention',
        conditional: false,
      }),
    ),
  );
  return { calls: [], paths, unset: [] };
}

class Tracer {
  readonly trace: Trace = { calls: [], paths: [], unset: [] };
  #conditional = false;
  #depth = 0;
  #position = 0;
  #line = 1;

  constructor(
    private readonly text: string,
    private readonly scope: Scope,
  ) {
    this.#visit(parse(text));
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
      for (const value of values) this.#use(node, value, 'mention');
      this.scope.set(node.name.value, UNKNOWN);
    }
    // A command's substitutions run before it does, and its redirections after it has read its words.
    forEachChild(node, (child) => {
      if (node.type !== 'Command' || child.type !== 'Redirect') this.#visit(child);
    });

    if (node.type === 'Command') this.#command(node);
    else if (node.type === 'Assignment') this.#assign(node);
    else if (node.type === 'Redirect') this.#redirect(node);
    else if (node.type === 'SimpleExpansion') this.#read(node, node.text.slice(1));
    else if (
      node.type === 'ParameterExpansion' &&
      (node.operation?.type !== 'Default' || node.operation.operator.endsWith('?'))
    )
      this.#read(node, node.parameter);
    if (SUBSHELLS.has(node.type)) this.scope.set('PWD', directory);
    this.#conditional = wasConditional;
    this.#depth--;
  }

  #command(node: Command): void {
    const words = [node.name, ...node.args].flatMap((word) =>
      word?.type === 'Word' ? this.scope.valueOf(word) : [],
    );
    while (WRAPPERS.test(words[0] ?? '')) words.shift();
    const [program = '', ...args] = words;
    this.trace.calls.push({ line: this.#lineOf(node), program, args });
    if (program.includes('/')) this.#use(node, program, 'read');
    for (const { value, role } of operandsOf(program, args)) this.#use(node, value, role);
    for (const redirect of node.redirects) if (redirect.type === 'Redirect') this.#visit(redirect);

    if (/^(read|mapfile|readarray|getopts|local|declare)$/.test(program))
      for (const name of args) this.scope.set(name, UNKNOWN);
    if (program === 'cd' || program === 'pushd') this.scope.set('PWD', this.#resolve(args.at(-1) ?? UNKNOWN));
    if (program === 'popd' || (program === 'cd' && args[0] === '-')) this.scope.set('PWD', START);
  }

  #assign(node: Assignment): void {
    const { name, value, append } = node;
    if (value.type === 'ArrayValue') {
      for (const word of value.elements) this.#use(word, this.scope.valueOf(word), 'mention');
      this.scope.set(name, UNKNOWN);
      return;
    }
    const text = this.scope.valueOf(value);
    this.scope.set(name, append ? UNKNOWN : text);
    for (const part of text.split(name.endsWith('PATH') ? ':' : '\n')) this.#use(node, part, 'assign');
  }

  #redirect(node: Redirect): void {
    if (node.target && !node.operator.endsWith('&'))
      this.#use(node, this.scope.valueOf(node.target), node.operator === '<' ? 'read' : 'write');
  }

  #read(node: SyntaxNode, name: string): void {
    if (/^[A-Za-z]\w*$/.test(name) && !this.scope.has(name))
      this.trace.unset.push({
        line: this.#lineOf(node),
        name,
        startsPath: /^"?\//.test(this.text.slice(node.end, node.end + 2)),
      });
  }

  #use(node: SyntaxNode, value: string, role: PathUse['role']): void {
    if (value === '' || value.includes('\n') || value.includes('://')) return;
    const resolved = this.#resolve(value);
    const path = resolved.startsWith(START) ? posix.normalize(`.${resolved.slice(START.length)}`) : resolved;
    this.trace.paths.push({ line: this.#lineOf(node), path, role, conditional: this.#conditional });
  }

  #resolve(value: string): string {
    const isRooted = /^[/~]/.test(value) || value.startsWith(`${UNKNOWN}/`) || value === UNKNOWN;
    return isRooted ? value : `${this.scope.get('PWD')}/${value}`;
  }

  /** Counts from the last node asked about, which is never far away. */
  #lineOf({ pos }: SyntaxNode): number {
    const between = this.text.slice(Math.min(pos, this.#position), Math.max(pos, this.#position));
    this.#line += Math.sign(pos - this.#position) * (between.split('\n').length - 1);
    this.#position = pos;
    return this.#line;
  }
}
