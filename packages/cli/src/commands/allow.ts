import { existsSync } from 'node:fs';
import type { AllowedDirectory, UserPolicy } from '@intertie/core';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { intersection, omit } from 'es-toolkit';
import { names, repeated } from '../arguments/values.ts';
import { givenDir } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { print, printJson, table } from '../terminal/print.ts';
import { reviveAgent } from '../travel/agent/revive-agent.ts';
import { withAllowed, withoutAllowed } from '../travel/allow/allow.ts';
import { readUserPolicy, saveUserPolicy } from '../travel/allow/user-policy.ts';
import { clusterName } from '../travel/state/cluster-name.ts';
import { TravelState, travelDirectory } from '../travel/state/travel-state.ts';
import type { CliCommand } from './command.ts';

const WARNING = [
  'A partner that runs one of your jobs can claim that the job missed any allowed file, and is then sent that file.',
  'It can also return changes to them. Credentials never leave. Keep other files back with --except.',
];

interface AllowOptions {
  sites?: string[];
  except?: string[];
  sendVariable?: string[];
  omitVariable?: string[];
  list?: boolean;
  remove?: boolean;
  json?: boolean;
}

export function addAllowCommand(program: CliCommand): void {
  program
    .command('allow [dirs...]')
    .description(
      'Let the jobs of `intertie sbatch` take these directories to partners. A partner can claim to have missed any file in them, and is then sent it. One file, such as ~/.bashrc, may be named too.',
    )
    .examples(
      'allow ~/project /scratch/me/reference ~/miniforge3 ~/.bashrc',
      "allow ~/study --sites north,south --except consent --except '*.vcf'",
      'allow --send-variable MAX_TOKENS --omit-variable WANDB_API_KEY',
      'allow --remove ~/study',
    )
    .option('--sites <a,b>', 'send these directories only to these sites', names)
    .option('--except <glob>', 'never send what matches, such as a name at any depth; repeatable', repeated)
    .option('--send-variable <names>', 'send these variables, though they look secret', variableNames)
    .option('--omit-variable <names>', 'let jobs travel without these variables', variableNames)
    .option('--list', 'show what is allowed')
    .addOption(
      new Option('--remove', 'take back the directories and variables that are named').conflicts([
        'sites',
        'except',
      ]),
    )
    .jsonOption()
    .action(allow);
}

function variableNames(text: string, earlier?: string[]): string[] {
  const all = names(text, earlier);
  if (all.some((name) => /[=\s]/.test(name)))
    throw new InvalidArgumentError('Give only the names of variables, with no values.');
  return all;
}

function allow(dirs: string[], options: AllowOptions, command: Command): void {
  const { sendVariable = [], omitVariable = [], remove, list, json } = options;
  const named = [...sendVariable, ...omitVariable];
  const hasChanges = dirs.length + named.length > 0;
  if (dirs.length === 0 && (options.sites || options.except || (remove && !hasChanges)))
    throw new UsageError('Name the directories that this applies to.');
  const [both] = intersection(sendVariable, omitVariable);
  if (both) throw new UsageError(`${both} cannot be both sent and omitted. Choose one.`);

  const policy = readUserPolicy();
  let lines: string[];
  if (remove) {
    const kept = withoutAllowed(policy.allowed, dirs);
    lines = [
      ...policy.allowed.flatMap((each) => (kept.includes(each) ? [] : `${each.path} is no longer allowed.`)),
      ...named.map((name) => `If ${name} looks secret, it keeps jobs at home.`),
    ];
    Object.assign(policy, { allowed: kept, variables: omit(policy.variables, named) });
  } else {
    const { all, changed } = withAllowed(policy.allowed, dirs, options);
    policy.allowed = all;
    for (const name of named) policy.variables[name] = sendVariable.includes(name) ? 'send' : 'omit';
    lines = [
      ...changed.map(allowedLine),
      ...sendVariable.map((name) => `Partners are sent the variable ${name}.`),
      ...omitVariable.map((name) => `At partners, jobs run without the variable ${name}.`),
      ...(changed.length > 0 ? WARNING : []),
    ];
  }
  if (hasChanges) {
    saveUserPolicy(policy);
    // Only an agent can take back the copies that still wait at the gateway.
    const cluster = existsSync(travelDirectory()) ? clusterName() : undefined;
    if (cluster) reviveAgent(new TravelState(cluster), givenDir(command));
  }
  if (json) printJson(policy);
  else print(...lines, ...(list || !hasChanges ? listLines(policy) : []));
}

function allowedLine({ path, sites, except }: AllowedDirectory): string {
  const exceptions = except.length > 0 ? `, except ${except.join(', ')}` : '';
  return `${path} may go to ${sites ? `the sites ${sites.join(', ')}` : 'any partner'}${exceptions}.`;
}

function listLines({ allowed, variables }: UserPolicy): string[] {
  const rows = allowed.map(({ path, sites, except }) => [
    path,
    sites?.join(',') ?? 'any',
    except.join(' ') || null,
  ]);
  const decisions = Object.entries(variables);
  return [
    ...(rows.length > 0
      ? table(['PATH', 'SITES', 'EXCEPT'], rows)
      : ['Nothing is allowed, so all your Slurm jobs run at home. Run `intertie allow DIR` to change that.']),
    ...(decisions.length > 0 ? ['', ...table(['VARIABLE', 'DECISION'], decisions)] : []),
  ];
}
