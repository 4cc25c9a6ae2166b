import type { IndexRange } from '@intertie/core';
import { mergeOptions } from '../job/merge-options.ts';
import type { JobOptions } from '../job/options.ts';
import type { Script } from '../job/script.ts';
import { arrayShapeOf } from './array-shape.ts';
import { Directives } from './directives.ts';
import { readHeader } from './header.ts';
import { intertieOptions } from './intertie-lines.ts';
import { settingsOf } from './job-settings.ts';
import type { LauncherSettings } from './launcher.ts';
import { type Logs, logsOf } from './log-files.ts';
import { type Resources, resourcesOf } from './resources.ts';
import { atLine, namingScript } from './script-error.ts';

const LOADS_SOFTWARE = /^[^#\n]*\b(module\s+(load|add)|(conda|mamba|source)\s+activate)\b|^[ \t]*ml\s+\w/m;
const EXPECTS_SLURM = /^#(SBATCH|INTERTIE)\b|SLURM_|\bsrun\b/m;

/** A script, as the description of its own job. */
export class BatchScript {
  readonly notices: string[] = [];
  /** The command line beats #INTERTIE lines, which beat #SBATCH lines. */
  readonly options: JobOptions & { name: string };
  readonly #directives: Directives;
  readonly #resources: Resources;

  static read(script: Script, commandLine: JobOptions): BatchScript {
    return namingScript(script.given, () => new BatchScript(script, commandLine));
  }

  private constructor(
    readonly script: Script,
    commandLine: JobOptions,
  ) {
    const header = readHeader(script.text, this.#notify);
    this.#directives = new Directives(
      header.filter(({ marker }) => marker === 'SBATCH'),
      this.#notify,
    );
    const own = mergeOptions(
      intertieOptions(header.filter(({ marker }) => marker === 'INTERTIE')),
      commandLine,
    );
    const merged = mergeOptions(settingsOf(this.#directives, this.#notify), own);
    this.#resources = resourcesOf(this.#directives, own, this.#notify);
    const { cpus, gpus, mem } = this.#resources;
    this.options = { ...merged, cpus, gpus, mem, name: merged.name ?? script.file.path.slice(0, 60) };
  }

  get needsLauncher(): boolean {
    return EXPECTS_SLURM.test(this.script.text) || LOADS_SOFTWARE.test(this.script.text);
  }

  /** For a script that will fail as soon as it loads its software. */
  get warning(): string | undefined {
    const { given, text } = this.script;
    const found = this.options.needs?.length ? null : LOADS_SOFTWARE.exec(text);
    if (!found) return undefined;
    const line = text.slice(0, found.index).split('\n').length;
    return atLine(
      given,
      line,
      'This loads software, but the job asks for no tag. `submit --check` prints the lines to add.',
    );
  }

  /** The indices come from outside, since those of --each depend on the disk. */
  launchOver(indices: IndexRange[]): { launch: LauncherSettings; logFiles: Logs['files'] } {
    const { name, tasks: ranks } = this.options;
    const array = (this.options.array ?? this.options.each) && arrayShapeOf(indices);
    const { files, mergesStderr } = namingScript(this.script.given, () =>
      logsOf(this.#directives, { name, array }, this.#notify),
    );
    const [shebang = ''] = this.script.text.trimStart().split('\n', 1);
    return {
      launch: { name, shebang, array, resources: this.#resources, ranks, mergesStderr },
      logFiles: files,
    };
  }

  readonly #notify = (line: number | undefined, text: string): void => {
    this.notices.push(atLine(this.script.given, line, text));
  };
}
