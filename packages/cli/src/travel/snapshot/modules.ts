// Module files are programs, so home's own module system is asked what a script's `module` lines do. That runs them on
// the login node, and so it is shown nothing that a partner's result could have changed.
import { execFile } from 'node:child_process';
import { quoted } from '@intertie/common';
import { compact, mapValues, uniq } from 'es-toolkit';
import { isDirectory } from '../../environments/local-files.ts';
import { isInSystem } from '../../files/paths.ts';
import { PathResolver } from '../../trees/path-resolver.ts';
import { realPathSoFar } from '../allow/real-paths.ts';
import { absoluteFrom } from './named-paths.ts';
import type { Call } from './script-reader.ts';
import type { WantedQueue } from './wanted-queue.ts';

export const OF_MODULE_SYSTEM = /^(LMOD_|MODULE(S|RC|PATH)|BASH_FUNC_)/;

const LIMITS = { timeoutMs: 30_000, outputBytes: 2 ** 24, lines: 100 };
const SETS_VARIABLES = /^((try-)?(load|add)|(un)?use|purge|reset|restore|swap|switch|unload|rm)$/;
/** `ml NAME` loads a module, unless NAME is a command. */
const OTHER_COMMANDS =
  /^(s|save\w*|disable|init\w+|spider|av(ail)?|list|show|display|help|test|whatis|keyword|edit|source|sh-to-mod|config|cache\w+)$/;
const PLAIN_WORD = /^(?!.*\.\.)[\w@+./-]+$/;

type Variable = [name: string, value: string];

export class ModuleSystem {
  readonly #resolver = new PathResolver();
  #asked = { lines: 0, variables: [] as Variable[] };

  constructor(
    private readonly queue: WantedQueue,
    private readonly env: Record<string, string>,
  ) {}

  /** Queues the module system and its module files. Returns each value that the calls give to a variable. */
  async follow(calls: Call[]): Promise<Variable[]> {
    const lines = calls.flatMap((call) => this.#lineOf(call) ?? []).slice(0, LIMITS.lines);
    const words = calls.flatMap(({ program, args }) => (isModule(program) ? args : []));
    if (lines.length + words.length === 0) return [];
    if (lines.length > this.#asked.lines)
      this.#asked = { lines: lines.length, variables: await this.#ask(lines) };
    const used = calls.flatMap(({ program, args }) =>
      isModule(program) && args.includes('use') ? args : [],
    );
    const dirs = used.filter((word) => word !== 'use' && !word.startsWith('-'));
    for (const [name, value] of [...Object.entries(this.env), ...this.#asked.variables])
      if (name === 'MODULEPATH') dirs.push(...compact(value.split(':')));
      else if (/^(LMOD_|MODULES|MODULERC|BASH_FUNC_(_?module|ml))/.test(name)) this.#wantPathsIn(value);
    for (const dir of uniq(dirs)) this.#wantModuleFiles(dir, words);
    return this.#asked.variables;
  }

  #wantPathsIn(value: string): void {
    for (const path of value.match(/(?<![\w}])\/[\w./+@-]+/g) ?? [])
      this.queue.addWord(path, 'needed', isDirectory(path) ? 'open' : 'read');
  }

  /** The user's own module files are not run, but only searched for paths. */
  #wantModuleFiles(word: string, names: string[]): void {
    const dir = absoluteFrom(this.queue.workDir, word, this.queue.homeDir);
    if (dir === undefined) return;
    const isFixed = this.#isFixed(dir);
    this.queue.addWord(dir, 'needed', isFixed ? 'whole' : 'search');
    for (const name of isFixed ? [] : names)
      for (const ending of ['', '.lua', '/*']) this.queue.addWord(name + ending, 'needed', 'read', dir);
  }

  /** The call as a line of shell, if it sets up the site's module system, or has it change only variables. */
  #lineOf({ program, args }: Call): string | undefined {
    const words = args.map((word) => word.replace(/^~(?=\/)/, () => this.queue.homeDir));
    if (program === '.') {
      const [path = ''] = words;
      const isSetUp = /^\/.*(lmod|modules?\b)|^\/etc\/profile$/i.test(path) && this.#isSites(path);
      return isSetUp ? quoted('.', path) : undefined;
    }
    const command = words.find((word) => !word.startsWith('-')) ?? 'list';
    if (!isModule(program) || (program === 'module' && !SETS_VARIABLES.test(command))) return undefined;
    if ([command, ...words].some((word) => OTHER_COMMANDS.test(word))) return undefined;
    const kept = words.filter((word) => PLAIN_WORD.test(word) && this.#isFixed(`/${word}`));
    return quoted(program, ...kept);
  }

  #isSites(path: string): boolean {
    const real = realPathSoFar(path);
    const isExported = this.queue.selection.rules.placeOf(real)?.isAllowed === false;
    return PLAIN_WORD.test(path) && (isExported || isInSystem(real)) && this.#isFixed(path);
  }

  /** Whether no result may be written at the path, or at a link on the way to it. */
  #isFixed(path: string): boolean {
    const links = this.#resolver.resolve(path)?.links ?? [];
    return [realPathSoFar(path), ...links].every((each) =>
      this.queue.selection.rules.whyNotWritten(each, []),
    );
  }

  /** A line that fails sets nothing, and then the copy's trace says what is missing. */
  #ask(lines: string[]): Promise<Variable[]> {
    const isKept = (part: string): boolean => !part.startsWith('/') || this.#isFixed(part);
    const env = mapValues(this.env, (value) => value.split(':').filter(isKept).join(':'));
    const script = lines.map((line) => `${line} </dev/null >/dev/null 2>&1; /usr/bin/env -0`).join('\n');
    const options = { env, cwd: '/', timeout: LIMITS.timeoutMs, maxBuffer: LIMITS.outputBytes };
    return new Promise((resolve) => {
      // Without --norc, bash takes a socket on its stdin for a remote login, and runs ~/.bashrc.
      execFile('/bin/bash', ['--norc', '-c', script], { ...options, killSignal: 'SIGKILL' }, (_, output) => {
        const variables = uniq(output.split('\0')).map((text) => text.split(/=(.*)/s));
        resolve(variables.flatMap(([name = '', value = '']) => (env[name] === value ? [] : [[name, value]])));
      });
    });
  }
}

function isModule(program: string): boolean {
  return program === 'module' || program === 'ml';
}
