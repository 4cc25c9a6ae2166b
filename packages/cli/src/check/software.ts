import { posix } from 'node:path';
import {
  environmentOf,
  type Module,
  matchTags,
  moduleOf,
  modulesLoadedBy,
  tagFor,
} from '../sbatch/modules.ts';
import { activatedBy, type ScriptEnvironments } from './environments.ts';
import { type Findings, problem, remark } from './finding.ts';
import { privateDirectoryOf } from './private-programs.ts';
import { UNKNOWN } from './scope.ts';
import type { Trace } from './trace.ts';

const SLURM_COMMANDS = /^(sbatch|salloc|squeue|scontrol|scancel|sacct|sstat|sinfo|sbcast|seff)$/;
const QSUB_COMMANDS = /^(qsub|qstat|qdel|qalter|qrsh|pbsdsh)$/;
const USES_NETWORK = /^(wget|curl|ssh|scp|git (clone|pull|fetch)|(pip3?|conda|mamba) (install|create))( |$)/;

interface Load {
  name: string;
  module: Module;
  isConda?: boolean;
}

export function* softwareFindings(
  { calls }: Trace,
  tags: string[],
  environments: ScriptEnvironments,
): Findings {
  const loadsAny = calls.some(({ program, args }) => loadedBy(program, args).length > 0);
  for (const { line, program, args, refusal } of calls) {
    for (const load of loadedBy(program, args)) yield* loadFindings(line, load, tags);
    if (refusal) yield problem(line, refusal);
    const scheduler = SLURM_COMMANDS.test(program) ? 'Slurm' : QSUB_COMMANDS.test(program) && 'a scheduler';
    if (scheduler)
      yield problem(line, `A task cannot reach ${scheduler}, so ${program} will fail. Remove it.`);
    if (USES_NETWORK.test(`${program} ${args[0] ?? ''}`))
      yield remark(line, `Most sites give a task no network. Send what ${program} gets as an input.`);
    const mayBeProvided = tags.length > 0 || loadsAny || environments.hasProgram(program);
    const home = mayBeProvided ? undefined : privateDirectoryOf(program);
    const text = `${program} is in ${home}, which a task does not see. Ask for a tag that provides it.`;
    if (home) yield problem(line, text, { option: '--needs', value: program });
  }
}

/** Reports each module or environment that the command loads and that no site could provide. */
export function* loadFailures(line: number, program: string, args: string[], tags: string[]): Findings {
  for (const load of loadedBy(program, args)) {
    const isOtherVersion =
      !load.name.includes(UNKNOWN) && matchTags(load.module, tags).kind === 'other-version';
    if (tags.length === 0 || isOtherVersion) yield* loadFindings(line, load, tags);
  }
}

function* loadFindings(line: number, { name, module, isConda }: Load, tags: string[]): Findings {
  const ask = isConda ? 'Bring your own with --conda, or ask' : 'Ask';
  const askForTag = `${ask} for a tag that provides it: \`intertie peers\` lists them.`;
  if (name.includes(UNKNOWN)) {
    const text = 'What this loads is installed at one site.';
    if (tags.length === 0) yield problem(line, `${text} ${askForTag}`);
    else yield remark(line, `${text} One of the job's tags must provide it.`);
    return;
  }
  const match = matchTags(module, tags);
  const add = { option: '--needs', value: tagFor(module) } as const;
  const stopsUnlessShown = `The script is stopped at a site that does not show that version. The tag ${add.value} would show it.`;
  if (tags.length === 0) yield problem(line, `${name} is installed at one site. ${askForTag}`, add);
  else if (match.kind === 'other-version') {
    const cure = `Ask for ${add.value} in its place, or change this line.`;
    yield problem(line, `This loads ${name}, and the tag ${match.tag} is another version. ${cure}`, add);
  } else if (match.kind === 'version-unknown')
    yield remark(line, `The tag ${match.tag} may not be ${name}. ${stopsUnlessShown}`);
  else if (match.kind === 'no-tag') {
    const effect = module.version ? stopsUnlessShown : "One of the job's must provide it.";
    yield remark(line, `${name} is installed at one site, and no tag is named after it. ${effect}`);
  }
}

/** The modules and environments that a command loads. */
function loadedBy(program: string, args: string[]): Load[] {
  const name = posix.basename(activatedBy(program, args) ?? '');
  if (name) return [{ name, module: environmentOf(name), isConda: true }];
  return modulesLoadedBy(program, args).map((each) => ({ name: each, module: moduleOf(each) }));
}
