// What a job's conda environment or venv settles for its script, and which one a script without any should be given.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { attemptAsync } from 'es-toolkit';
import {
  CONDA_SET_UP,
  type Environment,
  isCondaEnvironment,
  isNameOf,
  isVenv,
  replacesModule,
} from '../environments/environment.ts';
import { findEnvironments } from '../environments/find.ts';
import { absolutePath, realPathOf } from '../environments/local-files.ts';
import { isInside } from '../files/paths.ts';
import { moduleOf, modulesLoadedBy } from '../sbatch/modules.ts';
import type { ScriptCommand } from './command-sequence.ts';
import { type Finding, type Findings, problem } from './finding.ts';
import { privateDirectoryOf } from './private-programs.ts';
import { UNKNOWN } from './scope.ts';
import type { Trace } from './trace.ts';
import { unwrap } from './wrappers.ts';

const CONDA = /^(conda|mamba|micromamba)$/;
const KIND_NAMES = { conda: 'conda environment', venv: 'venv' };
const DEACTIVATES = /^((conda|mamba|micromamba|source|\.) )?deactivate\b/;
const INTERPRETER = /^(python[\d.]*|R|Rscript|perl|java)$/;
const SET_BY_ACTIVATION = { conda: /^CONDA_(PREFIX|DEFAULT_ENV)$/, venv: /^VIRTUAL_ENV$/ };

/** The name or path of the conda environment that a command activates. */
export function activatedBy(program: string, args: string[]): string | undefined {
  const [first = '', name = 'base'] = args.filter((arg) => !arg.startsWith('-'));
  if (CONDA.test(posix.basename(program))) return first === 'activate' ? name : undefined;
  const isSourced = program === 'source' || program === '.';
  // Without a name, a path such as "env/bin/activate" is usually that of a venv.
  const isConda =
    first === 'activate' || (first.endsWith('/bin/activate') && !venvOf(first) && args.length > 1);
  return isSourced && isConda ? name : undefined;
}

/** The venv that a path such as "venv/bin/activate" or "~/venv/bin/python" lies in. */
export function venvOf(path: string): string | undefined {
  const [whole, prefix = '.'] = /^(?:([^\0]+)\/)?bin\/[^/]+$/.exec(path) ?? [];
  return whole && isVenv(absolutePath(prefix)) ? prefix : undefined;
}

export function venvActivatedBy(program: string, [file = '']: string[]): string | undefined {
  return (program === 'source' || program === '.') && file.endsWith('/activate') ? venvOf(file) : undefined;
}

export class ScriptEnvironments {
  readonly #conda: Environment | undefined;

  /** An image is not looked into, so any program or conda environment may be in it. */
  constructor(
    private readonly environments: Environment[],
    private readonly hasImage: boolean,
  ) {
    this.#conda = environments.find(({ kind }) => kind === 'conda');
  }

  /** Adds those that the script activates and this machine has, each with the finding that asks for it. */
  async withSuggested({ calls, paths }: Trace, hasTags: boolean): Promise<[ScriptEnvironments, Finding[]]> {
    if (this.hasImage) return [this, []];
    const activations = calls.map(({ line, program, args }) => ({ line, value: activatedBy(program, args) }));
    const venvs = paths.map(({ line, path }) => ({ line, value: venvOf(path) }));
    // A script may also count on the environment that is active in the shell that submits it.
    const inherited = calls.flatMap(({ line, program }) => {
      const directory = this.environments.length === 0 && !hasTags && privateDirectoryOf(program);
      return directory ? { line, value: posix.dirname(directory) } : [];
    });
    const activated = {
      // A tag may be what provides the environment.
      conda: hasTags ? undefined : activations.findLast(({ value }) => value),
      venv: venvs.find(({ value }) => value),
    };
    const wanted =
      activated.conda || activated.venv
        ? activated
        : {
            conda: inherited.find(({ value }) => isCondaEnvironment(value)),
            venv: inherited.find(({ value }) => isVenv(value)),
          };
    const all = [...this.environments];
    const findings: Finding[] = [];
    for (const kind of ['conda', 'venv'] as const) {
      const { line, value } = wanted[kind] ?? {};
      if (!value || all.some((each) => each.kind === kind)) continue;
      const [, found] = await attemptAsync(() => findEnvironments({ [kind]: value }));
      if (!found) continue;
      all.push(...found);
      findings.push(undeclaredEnvironment(line, kind, value));
    }
    return [new ScriptEnvironments(all, false), findings];
  }

  /** The trace without the loads, paths and variables that the environments provide. */
  rest({ calls, paths, unset }: Trace): Trace {
    return {
      calls: calls.map((call) => ({ ...call, args: this.unsettledArgs(call.program, call.args) })),
      paths: paths.filter(({ path }) => !this.#hasPath(path)),
      unset: unset.filter(
        ({ name }) => !this.environments.some(({ kind }) => SET_BY_ACTIVATION[kind].test(name)),
      ),
    };
  }

  /** A command's arguments, less the modules and environments that it has no need to load. */
  unsettledArgs(program: string, args: string[]): string[] {
    if ((this.#conda || this.hasImage) && activatedBy(program, args)) return [];
    const replaced = modulesLoadedBy(program, args).filter((module) =>
      this.environments.some((environment) => replacesModule(environment, moduleOf(module).name)),
    );
    return args.filter((arg) => !replaced.includes(arg));
  }

  /** A problem if the command activates another conda environment or venv than the job's. */
  mismatch(line: number, program: string, args: string[]): Finding[] {
    const venv = venvActivatedBy(program, args);
    const name = venv ?? activatedBy(program, args);
    const own = this.environments.find(({ kind }) => kind === (venv ? 'venv' : 'conda'));
    if (!own || !name || name.includes(UNKNOWN)) return [];
    if (venv ? isNameOf(own, `${venv}/`) : name === 'base' || isNameOf(own, name)) return [];
    const cure = `A job has one ${KIND_NAMES[own.kind]}, so make them agree, or split the job.`;
    return [problem(line, `This activates ${name}, and the job has ${own.label}. ${cure}`)];
  }

  /** A task cannot leave its environment, so an interpreter that a script runs after leaving would differ from home's. */
  *usesAfterLeaving(commands: ScriptCommand[]): Findings {
    let leftAt: number | undefined;
    for (const { line, words, isSure } of commands) {
      const [program = '', ...args] = unwrap(words).words;
      const name = activatedBy(program, args);
      const isOtherBase = name === 'base' && this.#conda && !isNameOf(this.#conda, name);
      if (isOtherBase || DEACTIVATES.test(`${program} ${args[0]}`)) leftAt = isSure ? line : leftAt;
      else if (name || venvActivatedBy(program, args)) leftAt = undefined;
      const owner = leftAt !== undefined && isSure && INTERPRETER.test(program) && this.#ownerOf(program);
      if (!owner) continue;
      const cure = 'Activate it again before this line, or split the job.';
      yield problem(
        line,
        `Line ${leftAt} leaves the environment, but a task's ${program} is always that of ${owner.label}. ${cure}`,
      );
    }
  }

  get hasVenv(): boolean {
    return this.environments.some(({ kind }) => kind === 'venv');
  }

  hasProgram(name: string): boolean {
    return this.hasImage || this.#ownerOf(name) !== undefined;
  }

  #ownerOf(program: string): Environment | undefined {
    return this.environments.findLast(({ prefix }) => existsSync(join(prefix, 'bin', program)));
  }

  #hasPath(path: string): boolean {
    if (this.#conda && CONDA_SET_UP.test(path) && !venvOf(path)) return true;
    // `mismatch` reports the activation of another venv, which --carry would not cure.
    if (venvActivatedBy('source', [path]) && this.hasVenv) return true;
    // A relative path into an environment works only for its programs.
    if (!/^[/~]|(^|\/)bin\/[^/]+$/.test(path) || path.startsWith('..')) return false;
    return this.environments.some(({ prefix }) =>
      [prefix, realPathOf(prefix) ?? prefix].some((each) => isInside(each, absolutePath(path))),
    );
  }
}

export function undeclaredEnvironment(
  line: number | undefined,
  kind: Environment['kind'],
  value: string,
): Finding {
  const text = `${value} is a ${KIND_NAMES[kind]} of yours, which travels only with --${kind}.`;
  return problem(line, text, { option: `--${kind}`, value });
}
