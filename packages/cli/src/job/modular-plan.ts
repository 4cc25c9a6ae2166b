import type { ModularRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import { aboutModule, feedsOf, graphProblem } from '@intertie/core';
import { omit } from 'es-toolkit';
import { mergeOptions } from '../arguments/merge-options.ts';
import { UsageError } from '../process/errors.ts';
import { gatherInputs, type JobInputs } from './inputs.ts';
import { readJobFile } from './job-file.ts';
import { type Invocation, type JobPlan, planJob } from './plan.ts';
import { programNeedsOf } from './programs.ts';

const PER_MODULE_OPTIONS = ['array', 'each', 'table', 'out'] as const;

type ModuleRequest = ModularRequest['modules'][number];

/** Everything about a modular job that is known without asking a gateway or reading the inputs. */
export interface ModularPlan {
  path: string;
  whole: Omit<ModularRequest, 'modules'>;
  modules: { request: ModuleRequest; plan: JobPlan }[];
}

export function isJobFile({ words, isCommand }: Invocation): boolean {
  return !isCommand && /\.toml$/i.test(words[0] ?? '');
}

/** In every module, an option on the command line overrides the one in the file. */
export async function planModularJob({ words, options: commandLine }: Invocation): Promise<ModularPlan> {
  const [path = '', stray] = words;
  if (stray !== undefined)
    throw new UsageError(
      `A job file takes no arguments, and ${JSON.stringify(stray)} follows it. Put options before ${path}.`,
    );
  const misplaced = PER_MODULE_OPTIONS.find((option) => commandLine[option] !== undefined);
  if (misplaced)
    throw new UsageError(
      `--${misplaced} belongs to one module. Give it in ${path}, as ${misplaced} = "...".`,
    );

  const file = await readJobFile(path);
  const modules: ModularPlan['modules'] = [];
  const outlines = [];
  for (const { name, command, after, pairedWith, options } of file.modules) {
    const invocation = { words: command, isCommand: true, options: mergeOptions(options, commandLine) };
    const plan = await planJob(invocation).catch(inModule(path, name));
    const job = omit(plan.request, ['name', 'objective', 'interactive', 'logFiles']);
    modules.push({ request: { name, after, pairedWith, job }, plan });
    outlines.push({ name, indices: plan.indices, takes: feedsOf({ after, pairedWith }) });
  }
  const problem = graphProblem(outlines);
  if (problem) throw new UserError(`${path}: ${problem}`);
  return {
    path,
    whole: { name: commandLine.name ?? file.name, objective: commandLine.objective ?? file.objective },
    modules,
  };
}

export function requestWithoutFiles({ whole, modules }: ModularPlan): ModularRequest {
  return { ...whole, modules: modules.map(({ request }) => request) };
}

export async function gatherModules({
  path,
  modules,
}: ModularPlan): Promise<{ request: ModuleRequest; inputs: JobInputs }[]> {
  const gathered = [];
  for (const { request, plan } of modules) {
    const hasEarlier = request.after?.length || request.pairedWith?.length;
    const hint = hasEarlier ? ' The outputs of earlier modules come by themselves, and need no `in`.' : '';
    const inputs = await gatherInputs(plan).catch(inModule(path, request.name, hint));
    const job = { ...request.job, programs: programNeedsOf(plan, inputs) };
    gathered.push({ request: { ...request, job }, inputs });
  }
  return gathered;
}

/** Returns a `.catch` handler that puts the names of the file and the module before a UserError's message. */
function inModule(path: string, module: string, hint = ''): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${path}: ${aboutModule(module, error.message)}${hint}`);
  };
}
