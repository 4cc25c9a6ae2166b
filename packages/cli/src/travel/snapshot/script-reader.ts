import { basename, dirname } from 'node:path';
import { decodeText } from '@intertie/common';
import { isCompiler, type Priority, type Wanted } from '@intertie/core';
import { uniq } from 'es-toolkit';
import { type Scope, UNKNOWN } from '../../check/scope.ts';
import { needsOfProgram } from './inspection.ts';
import { absoluteFrom, traceShell, wordsOf } from './named-paths.ts';
import { pause } from './pause.ts';
import { headOf } from './pinned.ts';
import type { WantedQueue } from './wanted-queue.ts';

const LIMITS = { texts: 200, textBytes: 2 ** 18, sourceDepth: 4, taskWords: 200 };

export interface Call {
  program: string;
  args: string[];
}

/** Reads a job's script and the small files that it leads to, and queues the paths that they name. */
export class ScriptReader {
  /** What the job surely runs, in order. `source` is given as ".". */
  readonly calls: Call[] = [];
  #hasCompilingMakefile = false;
  readonly #texts = new Set<string>();

  /** `scope` starts with the job's variables, and gains those that its scripts set. */
  constructor(
    private readonly queue: WantedQueue,
    readonly scope: Scope,
  ) {}

  get compiles(): boolean {
    return this.#hasCompilingMakefile || this.calls.some(({ program }) => isCompiler(program));
  }

  runs(name: RegExp): boolean {
    return this.calls.some(({ program }) => name.test(basename(program)));
  }

  /** `depth` counts the scripts through which the file was sourced. */
  async readFile(path: string, priority: Priority, depth = 0): Promise<void> {
    const head = !this.#texts.has(path) && this.#texts.size < LIMITS.texts && headOf(path, LIMITS.textBytes);
    if (!head) return;
    if (head.includes(0)) {
      for (const library of needsOfProgram(path).paths)
        this.queue.add({ path: library, priority, use: 'search' });
      return;
    }
    this.#texts.add(path);
    const text = decodeText(head);
    const isShell = depth > 0 || /\.(ba)?sh$/.test(path);
    // A script imports from its own directory.
    if (isShell || text.startsWith('#!') || /\.(py|R|r|pl|jl|m)$/.test(path))
      this.queue.add({ path: dirname(path), priority: 'nearby', use: 'search' });
    if (priority === 'needed' && /\/(GNUm|[Mm])akefile$|\.mk$/.test(path))
      this.#hasCompilingMakefile ||= /\$[({](CC|CXX|FC)\b|\.(c|cc|cpp|f90|cu|o)\b/.test(text);
    if (isShell || text.startsWith('#!')) await this.readScript(text, dirname(path), priority, depth);
    else await this.#readList(text, dirname(path), priority);
  }

  /** `dir` is where the script lies, since some paths in it may start there. */
  async readScript(text: string, dir: string, priority: Priority, depth = 0): Promise<void> {
    const { workDir } = this.queue;
    const interpreter = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/);
    for (const program of interpreter ?? []) this.#noteCall({ program, args: [] }, priority);
    if (interpreter && !interpreter.some((word) => word.endsWith('sh')))
      return this.readWords(text, [workDir, dir], 'likely', 'read');

    // Sourced files are read first, since they set variables that the script uses.
    this.scope.set('PWD', workDir);
    for (const { program, args } of traceShell(text, this.scope.copy()).calls)
      if (isSource(program)) await this.source(args[0] ?? '', priority, depth);
    this.scope.set('PWD', workDir);
    const { paths, calls } = traceShell(text, this.scope);
    for (const { path, role } of paths)
      this.queue.addWord(
        path,
        priority,
        role === 'assign' ? 'search' : /^(write|make)$/.test(role) ? 'exists' : 'read',
      );
    for (const call of calls) this.#noteCall(call, priority);
    // This finds what the shell does not take for a path, as in a here-document or after `python -c`.
    await this.readWords(text, [workDir, this.scope.get('PWD'), dir], 'likely', 'search');
  }

  async source(word: string, priority: Priority, depth = 0): Promise<void> {
    const { workDir, homeDir, selection } = this.queue;
    const path = depth < LIMITS.sourceDepth && absoluteFrom(workDir, word, homeDir);
    const file = path && (await selection.add({ path, priority, use: 'open' }));
    if (file) await this.readFile(file, priority, depth + 1);
  }

  /** Queues each word that looks like a path, from each of the directories. */
  async readWords(text: string, dirs: string[], priority: Priority, use: Wanted['use']): Promise<void> {
    for (const word of await wordsOf(text, this.scope)) {
      if (/\/|\.[A-Za-z]\w*$/.test(word))
        for (const dir of uniq(dirs)) this.queue.addWord(word, priority, use, dir);
      await pause();
    }
  }

  async #readList(text: string, dir: string, priority: Priority): Promise<void> {
    const dirs = [this.queue.workDir, dir];
    const index = this.scope.get('SLURM_ARRAY_TASK_ID');
    if (index !== UNKNOWN) {
      // A sample list has a line for each task, counted from 0 or from 1, and perhaps after a heading.
      const lines = text
        .split('\n')
        .slice(Math.max(0, Number(index) - 1), Number(index) + 2)
        .join('\n');
      await this.readWords(lines, dirs, priority, 'read');
      for (const word of await wordsOf(lines, this.scope))
        if (this.queue.taskWords.size < LIMITS.taskWords) this.queue.taskWords.add(word);
    }
    await this.readWords(text, dirs, 'likely', 'read');
  }

  #noteCall({ program, args }: Call, priority: Priority): void {
    if (program.startsWith('/')) this.queue.addWord(program, priority, 'read');
    if (priority === 'needed') this.calls.push({ program: isSource(program) ? '.' : program, args });
  }
}

function isSource(program: string): boolean {
  return program === 'source' || program === '.';
}
