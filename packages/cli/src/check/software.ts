import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import {
  environmentOf,
  type Module,
  matchTags,
  moduleOf,
  modulesLoadedBy,
  tagFor,
} from '../sbatch/modules.ts';
import { type Finding, problem, remark } from './finding.ts';
import { isSystemPath } from './outside-paths.ts';
import { UNKNOWN } from './scope.ts';
import type { Trace } from './trace.ts';

const SLURM_COMMANDS = /^(sbatch|salloc|squeue|scontrol|scancel|sacct|sstat|sinfo|sbcast|seff)$/;
const QSUB_COMMANDS = /^(qsub|qstat|qdel|qalter|qrsh|pbsdsh)$/;
const USES_NETWORK = /^(wget|curl|ssh|scp|git (clone|pull|fetch)|(pip3?|conda|mamba) (install|create))( |$)/;
const HAS_STAND_IN = /^(srun|module|ml|conda|mamba|micromamba)$/;

interface Load {
  /** The name as the script writes it. */
  name: string;
  module: Module;
}

export function softwareFindings({ calls }: Trace, tags: string[]): Finding[] {
  const findings: Finding[] = [];
  const loadsAny = calls.some(({ program, args }) => loadedBy(program, args).length > 0);
  for (const { line, program, args, refusal } of calls) {
    for (const load of loadedBy(program, args)) findings.push(...loadFindings(line, load, tags));
    if (refusal) findings.push(problem(line, refusal));
    if (QSUB_COMMANDS.test(program))
      findings.push(problem(line, `A task cannot reach a scheduler, so ${program} will fail. Remove it.`));
    if (SLURM_COMMANDS.test(program))
      findings.push(problem(line, `A task cannot reach Slurm, so ${program} will fail. Remove it.`));
    if (USES_NETWORK.test(`${program} ${args[0] ?? ''}`))
      findings.push(
        remark(line, `Most sites give a task no network. Send what ${program} gets as an input.`),
      );
    const home = tags.length > 0 || loadsAny ? undefined : privateDirectoryOf(program);
    if (home)
      findings.push(
        problem(
          line,
          `${program} is in ${home}, which a task does not see. Ask for a tag that provides it.`,
          { option: '--needs', value: program },
        ),
      );
  }
  return findings;
}

/** The findings for a command's loads that fail at every site. */
export function loadFailures(line: number, program: string, args: string[], tags: string[]): Finding[] {
  return loadedBy(program, args)
    .filter(({ name, module }) => {
      if (tags.length === 0 || name.includes(UNKNOWN)) return tags.length === 0;
      return matchTags(module, tags).kind === 'other-version';
    })
    .flatMap((load) => loadFindings(line, load, tags));
}

function loadFindings(line: number, { name, module }: Load, tags: string[]): Finding[] {
  const cure = 'Ask for a tag that provides it: `intertie peers` lists them.';
  if (name.includes(UNKNOWN)) {
    return tags.length > 0
      ? [remark(line, "What this loads is installed at one site. One of the job's tags must provide it.")]
      : [problem(line, `What this loads is installed at one site. ${cure}`)];
  }
  const match = matchTags(module, tags);
  const add = { option: '--needs', value: tagFor(module) } as const;
  const stopsUnlessShown = `The script is stopped at a site that does not show that version. The tag ${add.value} would show it.`;
  switch (match.kind) {
    case 'provided':
      return [];
    case 'other-version':
      return [
        problem(
          line,
          `This loads ${name}, and the tag ${match.tag} is another version. Ask for ${add.value} in its place, or change this line.`,
          add,
        ),
      ];
    case 'version-unknown':
      return [remark(line, `The tag ${match.tag} may not be ${name}. ${stopsUnlessShown}`)];
    case 'no-tag':
      if (tags.length === 0) return [problem(line, `${name} is installed at one site. ${cure}`, add)];
      return [
        remark(
          line,
          `${name} is installed at one site, and no tag is named after it. ${module.version ? stopsUnlessShown : "One of the job's must provide it."}`,
        ),
      ];
  }
}

/** The modules and environments that a command loads. */
function loadedBy(program: string, args: string[]): Load[] {
  const [verb, name = 'conda'] = args.filter((arg) => !arg.startsWith('-'));
  const activates = /^(conda|mamba|micromamba|source|\.)$/.test(program) && verb === 'activate';
  if (activates) return [{ name: posix.basename(name), module: environmentOf(posix.basename(name)) }];
  return modulesLoadedBy(program, args).map((each) => ({ name: each, module: moduleOf(each) }));
}

/** The directory of a program that is found only through this user's own PATH. */
function privateDirectoryOf(program: string): string | undefined {
  if (!/^\w[\w.+-]*$/.test(program) || HAS_STAND_IN.test(program)) return undefined;
  const holders = (process.env.PATH ?? '')
    .split(':')
    .filter((dir) => dir.startsWith('/') && existsSync(`${dir}/${program}`));
  return holders.some((dir) => isSystemPath(dir)) ? undefined : holders[0];
}
