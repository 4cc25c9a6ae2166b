import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { type Finding, problem, remark } from './finding.ts';
import { isEverywhere } from './places.ts';
import { UNKNOWN } from './scope.ts';
import type { Trace } from './trace.ts';

const SLURM_COMMANDS = /^(sbatch|salloc|squeue|scontrol|scancel|sacct|sstat|sinfo|sbcast|seff)$/;
const USES_NETWORK = /^(wget|curl|ssh|scp|git (clone|pull|fetch)|(pip3?|conda|mamba) (install|create))( |$)/;
const HAS_STAND_IN = /^(srun|module|ml|conda|mamba|micromamba)$/;

export function softwareFindings({ calls }: Trace, tags: string[]): Finding[] {
  const findings: Finding[] = [];
  const loadsAny = calls.some(({ program, args }) => loadedBy(program, args).length > 0);
  for (const { line, program, args } of calls) {
    for (const name of loadedBy(program, args)) {
      const tag = tagFor(name);
      if (tag && tags.some((each) => each.toLowerCase().startsWith(tag))) continue;
      const what = `${tag ? name : 'What this loads'} is installed at one site`;
      if (tags.length > 0)
        findings.push(
          remark(line, `${what}, and no tag is named after it. One of the job's must provide it.`),
        );
      else
        findings.push(
          problem(
            line,
            `${what}. Ask for a tag that provides it: \`intertie peers\` lists them.`,
            tag ? { option: '--needs', value: tag } : undefined,
          ),
        );
    }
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

/** The modules and environments that a command loads. */
function loadedBy(program: string, args: string[]): string[] {
  const words = args.filter((arg) => !arg.startsWith('-'));
  const [verb = '', ...names] = words;
  if (/^(module|ml)$/.test(program) && /^(load|add|try-load|restore)$/.test(verb)) return names;
  if (program === 'module' && /^(swap|switch)$/.test(verb)) return names.slice(-1);
  if (program === 'ml') return /^(purge|list|unload|use|av|avail)$/.test(verb) ? [] : words;
  if (/^(conda|mamba|micromamba|source|\.)$/.test(program) && verb === 'activate')
    return [posix.basename(names[0] ?? 'conda')];
  return [];
}

/** "BWA/0.7.17" and "bio/bwa/0.7.17" both suggest "bwa". */
function tagFor(name: string): string | undefined {
  const tag = name
    .split('/')
    .findLast((part) => /^[a-z]/i.test(part) && !/^(v\d|latest$|default$)/.test(part));
  return tag?.includes(UNKNOWN) ? undefined : tag?.toLowerCase().replace(/[^\w.+-]/g, '-');
}

/** Where a program is, if only this user's PATH has it. */
function privateDirectoryOf(program: string): string | undefined {
  if (!/^\w[\w.+-]*$/.test(program) || HAS_STAND_IN.test(program)) return undefined;
  const holders = (process.env.PATH ?? '')
    .split(':')
    .filter((dir) => dir.startsWith('/') && existsSync(`${dir}/${program}`));
  return holders.some((dir) => isEverywhere(dir)) ? undefined : holders[0];
}
