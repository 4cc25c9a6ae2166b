import { basename, dirname } from 'node:path';
import { decodeText, quoted } from '@intertie/common';
import { isCompiler, isWithin, PRIORITIES, type Priority, STARTUP_FILES, type Wanted } from '@intertie/core';
import { attempt, compact, uniq } from 'es-toolkit';
import type { Scope } from '../../check/scope.ts';
import type { Trace } from '../../check/trace.ts';
import { isBase, isCondaEnvironment, rootOf } from '../../environments/environment.ts';
import { installedEnvironments } from '../../environments/find-conda.ts';
import { isDirectory, realPathOf } from '../../environments/local-files.ts';
import { isInSystem } from '../../files/paths.ts';
import { needsOfProgram } from './inspection.ts';
import { moduleLine, variablesSetBy } from './modules.ts';
import { absoluteFrom, scopeOf, traceShell, wordsByLine } from './named-paths.ts';
import { headOf } from './pinned.ts';
import type { Selection } from './selection.ts';

const LIMITS = { texts: 200, textBytes: 2 ** 18, wanted: 50_000, sourceDepth: 4 };
const SEARCH_PATH =
  /(?<!MAN|INFO|^F|^CD|MODULE)PATH$|^(R_LIBS(_USER|_SITE)?|PERL5LIB|CONDA_PREFIX|VIRTUAL_ENV)$/;
const OF_MODULE_SYSTEM = /^(LMOD_|MODULES|MODULERC|BASH_FUNC_(_?module|ml))/;
const USER_STARTUP_FILES = ['.bash_profile', '.bash_login', '.profile'];
/** Programs look for these by themselves. */
const USUAL_PATHS: [program: RegExp, paths: string[]][] = [
  [/^(R|Rscript)$/, ['~/R/*/*', 'renv/library/*/*', '.Rprofile', '.Renviron']],
  [/^python[\d.]*$/, ['~/.local/lib/python*/site-packages']],
  [/^g?make$/, ['Makefile', 'makefile', 'GNUmakefile']],
  [/^git$/, ['.git']],
];

export interface Job {
  workDir: string;
  script: string;
  arguments: string[];
  env: Record<string, string>;
}

/** Follows a job's script, arguments and variables to the paths that it may use, and those to further paths. */
export class Guesses {
  compiles = false;
  readonly #queues: Record<Priority, (Wanted & { isGlob?: boolean })[]> = {
    needed: [],
    nearby: [],
    likely: [],
  };
  readonly #seen = new Set<string>();
  readonly #texts = new Set<string>();
  readonly #programs = new Set<string>();
  readonly #moduleLines: string[] = [];
  readonly #condaNames = new Set<string>();
  readonly #searchPath = new Set<string>();
  readonly #scope: Scope;
  readonly #home: string;

  constructor(
    private readonly selection: Selection,
    private readonly job: Job,
  ) {
    this.#scope = scopeOf(job.env, job.workDir, job.arguments);
    this.#home = job.env.HOME ?? selection.view.reader.rules.rules.homeDir;
  }

  want(wanted: Wanted, isGlob = false): void {
    const key = `${wanted.priority} ${wanted.use} ${wanted.path}`;
    if (this.#seen.has(key) || this.#seen.size >= LIMITS.wanted) return;
    this.#seen.add(key);
    this.#queues[wanted.priority].push({ ...wanted, isGlob });
  }

  async run(): Promise<void> {
    const { workDir, script, env } = this.job;
    this.want({ path: workDir, priority: 'needed', use: 'exists' });
    this.want({ path: workDir, priority: 'nearby', use: 'search' });
    await this.#readStartupFiles();
    await this.#readText(script, workDir, 'needed', 0);
    for (const word of this.job.arguments)
      this.#name(workDir, word.replace(/^-[\w-]+=/, ''), 'needed', 'read');
    this.#readWords(this.job.arguments.join('\n'), [workDir], 'likely');
    for (const [name, value] of Object.entries(env)) this.#readVariable(name, value, false);
    // The script may run another that loads modules or activates an environment.
    do {
      await this.#drain(['needed']);
      await this.#findSoftware();
    } while (this.#queues.needed.length > 0);
    await this.#drain(PRIORITIES);
  }

  async #drain(priorities: readonly Priority[]): Promise<void> {
    for (;;) {
      for (const lead of this.selection.leads.splice(0)) this.want(lead);
      const next = priorities
        .map((priority) => this.#queues[priority])
        .find((queue) => queue.length > 0)
        ?.shift();
      if (!next) return;
      if (next.isGlob) {
        const matches = await this.selection.expand(next.path, 'likely');
        // A glob may match thousands of samples, which name nothing.
        for (const path of matches)
          this.want({ path, priority: 'likely', use: matches.length > 50 ? 'search' : next.use });
      } else {
        const file = await this.selection.add(next);
        if (file && next.use === 'read') await this.#readFile(file, next.priority, 0);
      }
    }
  }

  #name(dir: string, word: string, priority: Priority, use: Wanted['use']): void {
    const path = absoluteFrom(dir, word, this.#home);
    if (path === undefined) return;
    // To name the job's own directory, or one above it, says nothing of what the job reads there.
    const isAbove = isWithin(realPathOf(path) ?? path, this.job.workDir);
    if (/[*?[]/.test(path) && !realPathOf(path)) this.want({ path, priority: 'likely', use }, true);
    else this.want({ path, priority, use: isAbove ? 'exists' : use });
  }

  async #readStartupFiles(): Promise<void> {
    const { script, env } = this.job;
    const isLogin = /^#!.*\s(-\w*l\w*|--login)\b/.test(script);
    if (isLogin) this.#moduleLines.push('. /etc/profile');
    for (const path of STARTUP_FILES)
      this.want({ path, priority: isLogin ? 'needed' : 'nearby', use: 'whole' });
    const files = compact([env.BASH_ENV, ...(isLogin ? USER_STARTUP_FILES.map((name) => `~/${name}`) : [])]);
    for (const path of files) await this.#source(this.job.workDir, path, 'needed', 0);
    // A user allows one file by itself because programs look for it, as conda does for ~/.condarc.
    for (const { path } of this.selection.view.reader.rules.rules.allowed)
      if (!isDirectory(path)) this.want({ path, priority: 'nearby', use: 'open' });
  }

  async #source(dir: string, word: string, priority: Priority, depth: number): Promise<void> {
    const path = absoluteFrom(dir, word, this.#home);
    const real = path && realPathOf(path);
    if (!real || depth === LIMITS.sourceDepth) return;
    const isSites = isInSystem(real) || this.selection.view.reader.rules.placeOf(real)?.isAllowed === false;
    if (isSites && /lmod|modules?\b|^\/etc\/profile$/i.test(path)) this.#moduleLines.push(quoted('.', path));
    const file = await this.selection.add({ path, priority, use: 'open' });
    if (file) await this.#readFile(file, priority, depth + 1);
  }

  async #readFile(path: string, priority: Priority, depth: number): Promise<void> {
    if (this.#texts.has(path) || this.#texts.size >= LIMITS.texts) return;
    const head = headOf(path, LIMITS.textBytes);
    if (!head) return;
    if (head.includes(0)) {
      for (const library of needsOfProgram(path).paths) this.want({ path: library, priority, use: 'search' });
      return;
    }
    this.#texts.add(path);
    const text = decodeText(head);
    if (text.startsWith('#!') || /\.(py|R|r|pl|jl|m|sh)$/.test(path))
      this.want({ path: dirname(path), priority: 'nearby', use: 'search' });
    if (/\/(GNUm|[Mm])akefile$|\.mk$/.test(path))
      this.compiles ||= /\$[({](CC|CXX|FC)\b|\.(c|cc|cpp|f90|cu)\b/.test(text);
    const isShell = depth > 0 || /^#!.*sh\b/.test(text) || /\.(ba)?sh$/.test(path);
    if (isShell) await this.#readText(text, dirname(path), priority, depth);
    else this.#readOther(text, dirname(path), priority);
  }

  /** `dir` is where the text lies, which is where some programs start the paths in it. */
  async #readText(text: string, dir: string, priority: Priority, depth: number): Promise<void> {
    if (/^#!(?!.*sh\b)/.test(text)) return this.#readOther(text, dir, priority);
    const { workDir } = this.job;
    // Sourced files are read first, since they set variables that the script uses.
    const first = traceShell(text, this.#scope.copy());
    const sourced = first.calls.filter(({ program }) => program === 'source' || program === '.');
    for (const { args } of sourced) await this.#source(workDir, args[0] ?? '', priority, depth);
    this.#scope.set('PWD', workDir);
    const trace = traceShell(text, this.#scope);
    const lastDir = this.#scope.get('PWD');
    for (const { path, role } of trace.paths) {
      const use = role === 'assign' ? 'search' : /^(write|make)$/.test(role) ? 'exists' : 'read';
      this.#name(workDir, path, priority, use);
    }
    this.#name(workDir, lastDir, 'nearby', 'search');
    for (const call of trace.calls) this.#readCall(call, priority);
    this.#readInterpreter(text, priority);
    this.#readWords(text, uniq([workDir, lastDir, dir]), 'likely', 'search');
  }

  #readOther(text: string, dir: string, priority: Priority): void {
    this.#readInterpreter(text, priority);
    const dirs = uniq([this.job.workDir, dir]);
    // A sample list has a line for each task, counted from 0 or from 1, and perhaps after a heading.
    const index = Number(this.job.env.SLURM_ARRAY_TASK_ID);
    if (index >= 0)
      this.#readWords(
        text
          .split('\n')
          .slice(Math.max(0, index - 1), index + 2)
          .join('\n'),
        dirs,
        priority,
      );
    this.#readWords(text, dirs, 'likely');
  }

  #readInterpreter(text: string, priority: Priority): void {
    for (const word of /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [])
      this.#readCall({ program: word, args: [] }, priority);
  }

  #readWords(text: string, dirs: string[], priority: Priority, use: Wanted['use'] = 'read'): void {
    for (const word of new Set(wordsByLine(text, this.#scope).flat())) {
      const isPathLike = /\/|\.[A-Za-z]\w*$/.test(word);
      for (const dir of /^[/~]/.test(word) ? dirs.slice(0, 1) : dirs)
        if (
          /[*\0]/.test(word)
            ? isPathLike
            : isPathLike && realPathOf(dirname(absoluteFrom(dir, word, this.#home) ?? ''))
        )
          this.#name(dir, word, priority, use);
    }
  }

  #readCall({ program, args }: Pick<Trace['calls'][number], 'program' | 'args'>, priority: Priority): void {
    if (program.startsWith('/')) this.#name('/', program, priority, 'read');
    if (priority !== 'needed') return;
    this.#programs.add(basename(program));
    this.compiles ||= isCompiler(program);
    const line = moduleLine(program, args);
    if (line) this.#moduleLines.push(line);
    const [command = '', ...rest] = args;
    const isConda = /(^|\/)(conda|mamba|micromamba)$/.test(program) && /^(activate|run)$/.test(command);
    if (!isConda && !(/^(source|\.)$/.test(program) && /(^|\/)activate$/.test(command))) return;
    if (isConda || !command.includes('/')) this.#programs.add('conda');
    const option = rest.findIndex((word) => /^(-n|-p|--name|--prefix)$/.test(word));
    const name = command === 'run' ? rest[option + 1] : rest.find((word) => !word.startsWith('-'));
    if (name) this.#condaNames.add(name);
  }

  #readVariable(name: string, value: string, isOfModule: boolean): void {
    if (
      /^(_|OLDPWD|PWD|HOME|_LMFILES_|__.*|CONDA_(PYTHON_)?EXE|CONDA_PREFIX_\d+|MAMBA_.*|MODULEPATH.*)$/.test(
        name,
      ) ||
      OF_MODULE_SYSTEM.test(name)
    )
      return;
    for (const path of value.split(':').filter((part) => /^(~?\/|\.\.\/)/.test(part))) {
      if (name === 'PATH') this.#searchPath.add(path);
      // Nearly every user of conda has this in PATH, and it holds nothing but conda.
      if (path.endsWith('/condabin')) continue;
      if (isOfModule || SEARCH_PATH.test(name)) this.#name(this.job.workDir, path, 'needed', 'search');
      else this.#name(this.job.workDir, path, 'likely', isDirectory(path) ? 'exists' : 'read');
    }
  }

  async #findSoftware(): Promise<void> {
    const { workDir } = this.job;
    const env = { ...this.job.env };
    if (this.#moduleLines.length > 0 && !this.#seen.has(`modules ${this.#moduleLines.length}`)) {
      this.#seen.add(`modules ${this.#moduleLines.length}`);
      const changed = await variablesSetBy(this.#moduleLines, this.job.env, workDir);
      for (const [name, value] of changed) this.#readVariable(name, value, true);
      for (const [name, value] of [...Object.entries(env), ...changed]) {
        if (name === 'MODULEPATH')
          for (const dir of compact(value.split(':'))) this.#name(workDir, dir, 'needed', 'whole');
        else if (OF_MODULE_SYSTEM.test(name))
          for (const path of value.match(/(?<![\w}])\/[\w./+@-]+/g) ?? [])
            this.#name('/', path, 'needed', isDirectory(path) ? 'open' : 'read');
      }
      Object.assign(env, Object.fromEntries(changed));
    }
    const searchPath = [...this.#searchPath, ...this.#scope.get('PATH').split(':')];
    for (const program of this.#programs) {
      for (const [pattern, paths] of USUAL_PATHS)
        if (pattern.test(program)) for (const path of paths) this.#usual(path);
      for (const dir of uniq(searchPath))
        if (dir.startsWith('/') && realPathOf(`${dir}/${program}`))
          this.#name(dir, program, 'needed', 'read');
    }
    if (['conda', 'mamba', 'micromamba'].some((program) => this.#programs.has(program))) this.#findConda(env);
  }

  #usual(word: string): void {
    this.#name(this.job.workDir, word, 'needed', 'read');
  }

  #findConda(env: Record<string, string>): void {
    for (const path of compact([env.CONDA_EXE, env.MAMBA_EXE])) this.#name('/', path, 'needed', 'open');
    const bases = [...this.selection.software.keys()].filter((top) => isCondaEnvironment(top) && isBase(top));
    const installed = [undefined, ...bases].flatMap(
      (CONDA_ROOT) => attempt(() => installedEnvironments({ ...env, CONDA_ROOT }))[1] ?? [],
    );
    for (const name of this.#condaNames) {
      const found = installed.filter((each) => each.name === name);
      const prefix = name.includes('/')
        ? name
        : (found.find((each) => each.isConfigured) ?? found[0])?.prefix;
      if (prefix)
        for (const path of [prefix, rootOf(prefix)]) this.#name(this.job.workDir, path, 'needed', 'open');
    }
  }
}
