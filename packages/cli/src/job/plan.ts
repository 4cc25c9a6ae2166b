import type { JobRequest } from '@intertie/api';
import { countIndices, type IndexRange, indicesProblem, ownInputsProblem } from '@intertie/core';
import { fillIn } from '@intertie/protocol';
import type { JobOptions } from '../arguments/job-options.ts';
import type { Environment } from '../environments/environment.ts';
import { findEnvironments } from '../environments/find.ts';
import type { LocalFile } from '../files/local-entry.ts';
import { UsageError } from '../process/errors.ts';
import { BatchScript } from '../sbatch/batch-script.ts';
import type { LauncherSettings } from '../sbatch/launcher.ts';
import { readScript } from '../sbatch/script-file.ts';
import { LAUNCHER_PATH, supportFiles } from '../sbatch/shims.ts';
import { withSoftware } from '../software/software.ts';
import { leftOutBy } from '../trees/carry.ts';
import type { TreeSource } from '../trees/tree-source.ts';
import { inputNamesOf, patternsOf } from './input-names.ts';
import { softwareOf } from './software.ts';
import { type Sweep, sweepOf } from './sweep.ts';

export interface Invocation {
  words: string[];
  /** The words followed "--", so they are a command and not a script. */
  isCommand: boolean;
  options: JobOptions;
  /** The user waits for the job, as in `intertie run`. A job of one task is then interactive. */
  inForeground?: boolean;
}

/** Everything about a job that is known without asking a gateway or reading the inputs. */
export interface JobPlan {
  request: JobRequest;
  batch: BatchScript | undefined;
  /** The words after the script's name. */
  args: string[];
  /** The launcher is used only for a script that expects a batch scheduler's variables and commands. */
  launch: LauncherSettings | undefined;
  indices: IndexRange[];
  sweep: Sweep;
  inputPaths: { shared: string[]; perTask: string[] };
  /** Inputs that are sent from memory: the script, its launcher and the shims. */
  generated: LocalFile[];
  /** The image, environments and paths that tasks see read-only. */
  trees: TreeSource[];
  environments: Environment[];
  /** Whether --leave-out covers this real path. */
  skips(path: string): boolean;
}

export async function planJob(invocation: Invocation): Promise<JobPlan> {
  const { words, isCommand, inForeground, options: commandLine } = invocation;
  const [first, ...args] = words;
  if (!isCommand && args.includes('--')) {
    throw new UsageError(
      `${JSON.stringify(first)} belongs to no option. Put globs in quotes, and give --in once for each path.`,
    );
  }
  const batch = isCommand || !first ? undefined : BatchScript.read(await readScript(first), commandLine);
  const options = batch?.options ?? commandLine;

  const {
    array,
    each,
    table,
    in: _in,
    out: _out,
    image,
    entrypoint,
    carry,
    leaveOut,
    conda,
    venv,
    ...unchanged
  } = options;
  const sweep = await sweepOf(batch ? args : words, options);
  const { indices, values } = sweep;
  const { in: paths = [], out, env } = sweep.options;
  const isPerTask = (path: string): boolean => fillIn(path, 0, values?.[0]) !== path;
  const inputPaths = { shared: paths.filter((path) => !isPerTask(path)), perTask: paths.filter(isPerTask) };
  const hasOwnInputs = values !== undefined || inputPaths.perTask.length > 0;
  const problem = indicesProblem(indices) ?? ownInputsProblem(hasOwnInputs ? countIndices(indices) : 0);
  if (problem) throw new UsageError(problem);

  const environments = await findEnvironments({ conda, venv });
  const text = batch?.script.text ?? words.join(' ');
  const skips = leftOutBy(leaveOut ?? []);
  const software = await softwareOf({ ...options, carry: sweep.options.carry, environments, text, skips });
  const { command, logFiles, launch, generated }: Start = batch
    ? startOf(batch, args, indices, environments)
    : { command: words.length > 0 ? words : (software.defaultCommand ?? []), generated: [] };
  if (!command[0]) throw new UsageError('There is nothing to run. Give a command after --, or a script.');
  const request: JobRequest = {
    ...unchanged,
    command: sweep.commandOf(command, software.commandPrefix ?? []),
    env,
    indices: indices.map((range) => [...range]),
    concurrency: array?.concurrency,
    directory: process.cwd(),
    umask: process.umask(),
    interactive: inForeground && countIndices(indices) === 1 && options.verify === undefined,
    inputNames: inputNamesOf({ ...options, in: paths }, sweep.table?.columns),
    outputs: out?.flatMap((given) => patternsOf(given, '--out', '*', sweep.table?.columns)),
    logFiles,
  };
  const { trees } = software;
  return {
    request: withSoftware(request, software),
    batch,
    args,
    launch,
    indices,
    sweep,
    inputPaths,
    generated: [...generated, ...(software.inputs ?? [])],
    trees,
    environments,
    skips,
  };
}

type Start = Pick<JobRequest, 'command' | 'logFiles'> &
  Pick<JobPlan, 'generated'> & { launch?: LauncherSettings };

function startOf(
  batch: BatchScript,
  args: string[],
  indices: IndexRange[],
  environments: Environment[],
): Start {
  const { file, text } = batch.script;
  const command = [...batch.interpreter.command, `./${file.path}`, ...args];
  if (!batch.needsLauncher) return { command, generated: [file] };
  const { launch, logFiles } = batch.launcherFor(indices);
  const support = supportFiles(launch, text, batch.options, environments);
  return { command: [LAUNCHER_PATH, ...command], logFiles, launch, generated: [file, ...support] };
}
