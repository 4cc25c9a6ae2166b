import { basename } from 'node:path';
import type { IndexRange } from '@intertie/core';
import type { JobOptions } from '../arguments/job-options.ts';
import { mergeOptions } from '../arguments/merge-options.ts';
import { arrayShapeOf } from './array-shape.ts';
import type { Directives } from './directives.ts';
import { readHeader } from './header.ts';
import { intertieOptions } from './intertie-lines.ts';
import { settingsOf } from './job-settings.ts';
import { variablesOf } from './job-variables.ts';
import type { LauncherSettings } from './launcher.ts';
import { type Logs, logsOf } from './log-files.ts';
import { type Resources, resourcesOf } from './resources.ts';
import { type Scheduler, schedulingOf } from './schedulers.ts';
import { atLine, withScriptName } from './script-error.ts';
import type { Script } from './script-file.ts';
import { type Interpreter, interpreterOf } from './shebang.ts';
import type { Allocation } from './srun/script.ts';

const LOADS_SOFTWARE =
  /^[^#]*\b(module\s+(-\S+\s+)*(load|add|try-load|swap|switch)|(conda|(micro)?mamba|source)\s+activate)\b|^[ \t]*ml\s+\w/;

/** A script together with the job that its directives describe. */
export class BatchScript {
  readonly notices: string[] = [];
  /** The command line overrides #INTERTIE lines, which override the scheduler's directives. */
  readonly options: JobOptions & { name: string };
  readonly interpreter: Interpreter;
  /** The first line that loads a module or an environment. */
  readonly #firstLoad: number | undefined;
  readonly #own: JobOptions;
  readonly #schedulers: Scheduler[];
  readonly #directives: Directives;
  readonly #resources: Resources;

  static read(script: Script, commandLine: JobOptions): BatchScript {
    return withScriptName(script.given, () => new BatchScript(script, commandLine));
  }

  private constructor(
    readonly script: Script,
    commandLine: JobOptions,
  ) {
    this.#firstLoad = script.text.split('\n').findIndex((line) => LOADS_SOFTWARE.test(line)) + 1 || undefined;
    const header = readHeader(script.text, this.#notify);
    const { schedulers, directives, shell } = schedulingOf(script.text, header, this.#notify);
    // A script that needs the launcher but names no scheduler is treated as a Slurm script.
    const isBatch = header.length > 0 || this.#firstLoad !== undefined;
    this.#schedulers = schedulers.length === 0 && isBatch ? ['slurm'] : schedulers;
    this.#directives = directives;
    this.interpreter = interpreterOf(script.text, shell);
    const intertieLines = header.filter(({ marker }) => marker === 'INTERTIE');
    this.#own = [...intertieLines.map(intertieOptions), commandLine].reduce(mergeOptions, {});
    const merged = mergeOptions(settingsOf(directives, this.#notify), this.#own);
    this.#resources = resourcesOf(directives, this.#own, this.#notify);
    const { cpus, gpus, memoryBytes } = this.#resources;
    const name = merged.name ?? basename(script.file.path).slice(0, 60);
    this.options = { ...merged, cpus, gpus, memoryBytes, name };
  }

  get needsLauncher(): boolean {
    return this.#schedulers.length > 0;
  }

  /** Warns of a script that loads software but asks for no tag, since the load will fail. */
  get warning(): string | undefined {
    const { tags, conda, venv, image } = this.options;
    if (!this.#firstLoad || tags?.length || conda || venv || image) return undefined;
    const text =
      'This loads software, but the job asks for no tag or environment. `submit --check` prints the lines to add.';
    return atLine(this.script.given, this.#firstLoad, text);
  }

  /** The caller gives the indices, because with --each and --table they depend on the files on disk. */
  launcherFor(indices: IndexRange[]): { launch: LauncherSettings; logFiles: Logs['files'] } {
    const { name } = this.options;
    const array =
      (this.options.array ?? this.options.each ?? this.options.table) ? arrayShapeOf(indices) : undefined;
    const { files, mergesStderr } = withScriptName(this.script.given, () =>
      logsOf(this.#directives, { name, array }, this.#notify),
    );
    const job = { name, array, resources: this.#resources, directives: this.#directives, own: this.#own };
    const variables = Object.assign({}, ...this.#schedulers.map((scheduler) => variablesOf(scheduler, job)));
    const allocation = this.#schedulers.includes('slurm') ? this.#allocation() : undefined;
    return { launch: { array, variables, allocation, mergesStderr }, logFiles: files };
  }

  #allocation(): Allocation {
    const { env = [], ranks } = this.options;
    return {
      cpus: this.#resources.stepCpus,
      nodes: this.#resources.nodes,
      isExclusive: this.#directives.get('exclusive') !== undefined,
      hasRanks: ranks !== undefined,
      dividesThreads: ![this.script.text, ...env].some((text) => text.includes('OMP_NUM_THREADS')),
    };
  }

  readonly #notify = (line: number | undefined, text: string): void => {
    this.notices.push(atLine(this.script.given, line, text));
  };
}
