import type { IndexRange } from '@intertie/core';
import { LIMITS } from '@intertie/protocol';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { chance, durationUpTo, names, repeated, size, whole } from './values.ts';

const duration = durationUpTo(LIMITS.durationMs);

export interface TaskArray {
  indices: IndexRange[];
  concurrency?: number;
}

export interface JobOptions {
  array?: TaskArray;
  each?: string[];
  in?: string[];
  out?: string[];
  env?: string[];
  tasks?: number;
  after?: string[];
  afterAny?: string[];
  cpus?: number;
  mem?: number;
  gpus?: number;
  time?: number;
  deadline?: number;
  needs?: string[];
  platform?: string;
  sites?: string[];
  localOnly?: boolean;
  forward?: boolean;
  objective?: 'time' | 'reliability';
  minReliability?: number;
  verify?: number;
  retries?: number;
  atMostOnce?: boolean;
  name?: string;
}

export function parseArray(text: string): TaskArray {
  const malformed = new InvalidArgumentError('Give indices as in 1-100, 0-90:10, 1,5,7-9 or 1-1000%50.');
  const [, list, limit] = /^([^%]+)(?:%([1-9]\d{0,8}))?$/.exec(text.replace(/\s+/g, '')) ?? [];
  if (!list) throw malformed;
  const indices = list.split(',').map((part): IndexRange => {
    const [, first, last = first, step = '1'] = /^(\d+)(?:-(\d+)(?::([1-9]\d{0,8}))?)?$/.exec(part) ?? [];
    if (!Number.isFinite(Number(last)) || Number(last) < Number(first)) throw malformed;
    return [Number(first), Number(last), Number(step)];
  });
  return { indices, concurrency: limit ? Number(limit) : undefined };
}

/** A name alone passes on this shell's value. */
export function variable(text: string, earlier: string[] = []): string[] {
  const [name = ''] = text.split('=');
  if (!/^[A-Za-z_]\w*$/.test(name))
    throw new InvalidArgumentError('Give NAME=VALUE, with a name of letters, digits and "_".');
  if (name !== text) return [...earlier, text];
  if (!Object.hasOwn(process.env, name))
    throw new InvalidArgumentError(`${name} is not set here. Give ${name}=VALUE.`);
  return [...earlier, `${name}=${process.env[name]}`];
}

export function jobIds(text: string, earlier: string[] = []): string[] {
  const ids = text.split(/[,:]/).map((id) => id.trim());
  if (ids.every((id) => /^\d{1,12}$/.test(id))) return [...earlier, ...ids];
  throw new InvalidArgumentError('Give the id that `intertie submit` printed, such as 12.');
}

export function jobName(text: string): string {
  if (text.length > 0 && text.length <= 200) return text;
  throw new InvalidArgumentError('Give a name of 1 to 200 characters.');
}

export function withLimitOptions(command: Command): Command {
  return command
    .option('--mem <size>', 'memory for each task, such as 4G; it is stopped beyond that', size)
    .option('--time <duration>', 'time limit for each task, such as 90s, 2h or 1-12:00:00', duration);
}

export function withJobOptions(command: Command): Command {
  command
    .option(
      '--array <indices>',
      'one task per index: 1-100, 0-90:10, 1,5,9; %N runs at most N at once',
      parseArray,
    )
    .addOption(
      new Option('--each <glob>', 'one task per file, which is its input and {} in the command')
        .argParser(repeated)
        .conflicts('array'),
    )
    .option('--in <path>', 'an input file or directory; {index} makes it one per task (repeatable)', repeated)
    .option('--out <glob>', 'what to bring back (repeatable; default: all that the task created)', repeated)
    .option('--env <NAME=VALUE>', 'a variable for the task (repeatable)', variable)
    .option('--cpus <count>', 'CPUs for each task (default: 1)', whole(1, LIMITS.cpus))
    .option(
      '--tasks <count>',
      'start this many ranks of the command together; --cpus, --mem and --gpus are then for each',
      whole(1, LIMITS.ranks),
    )
    .option('--gpus <count>', 'GPUs for each task', whole(0, LIMITS.gpus));
  return withLimitOptions(command)
    .option(
      '--deadline <duration>',
      'when the results are wanted, from now; estimate and status show the chance',
      duration,
    )
    .option('--after <id>', 'start only once that job has succeeded (repeatable)', jobIds)
    .option('--after-any <id>', 'start only once that job has ended, in any way (repeatable)', jobIds)
    .option('--needs <tag>', 'software or data that the site must have (repeatable)', names)
    .option('--platform <name>', 'such as linux-arm64, or "any" (default: this site\'s)')
    .option('--sites <a,b>', 'run only at these sites', names)
    .addOption(new Option('--local-only', 'never leave this site').conflicts('sites'))
    .addOption(
      new Option('--forward', 'let it go to partners, at a site where jobs must opt in').conflicts(
        'localOnly',
      ),
    )
    .addOption(
      new Option(
        '--objective <goal>',
        'end soonest, or wait for the most reliable site (default: time)',
      ).choices(['time', 'reliability']),
    )
    .option(
      '--min-reliability <chance>',
      'run only where a task survives with this chance, such as 0.95',
      chance,
    )
    .addOption(
      new Option(
        '--verify <chance>',
        'compare the results of several sites until each is right with this chance, such as 0.99',
      )
        .argParser(chance)
        .conflicts(['atMostOnce', 'localOnly']),
    )
    .option('--retries <count>', 'run a failed task again up to this many times', whole(0, LIMITS.retries))
    .option('--at-most-once', 'end a task as lost rather than risk running it twice')
    .option('--name <name>', 'what listings call the job', jobName);
}
