// Each option of a job as a flag. `submit`, `run`, `estimate`, #INTERTIE lines and job files all read this table.
import type { JobRequest } from '@intertie/api';
import { setting } from '@intertie/common';
import { CPU_LEVELS, LIMITS } from '@intertie/protocol';
import { type Command, Option } from 'commander';
import * as z from 'zod';
import { jobIds, jobName, parseArray, type TaskArray, variable } from './job-values.ts';
import { chance, durationUpTo, names, repeated, size, wholeNumber } from './values.ts';

/** The fields of a request that the command works out by itself. */
type Derived =
  | 'command'
  | 'programs'
  | 'system'
  | 'cpuModel'
  | 'indices'
  | 'concurrency'
  | 'directory'
  | 'umask'
  | 'interactive'
  | DerivedFromFiles;
type DerivedFromFiles =
  'inputs' | 'taskInputs' | 'inputNames' | 'outputs' | 'logFiles' | 'commandPrefix' | 'mounts' | 'traced';

/** What a user asks for. All but the options named here go into the request unchanged. */
export interface JobOptions extends Omit<JobRequest, Derived> {
  array?: TaskArray;
  each?: string[];
  table?: string;
  in?: string[];
  out?: string[];
  image?: string;
  entrypoint?: boolean;
  carry?: string[];
  leaveOut?: string[];
  conda?: string;
  venv?: string;
}

interface Syntax<Value> {
  parse?: (text: string, earlier?: Value) => Value;
  choices?: Value[];
  conflicts?: (keyof JobOptions)[];
  /** An option with this schema may also be set in a job file, for the whole file or for one module. */
  inJobFile?: z.ZodType<Value>;
}
type Flag<Value> = [usage: string, help: string, syntax?: Syntax<Value>];

/** A list in a job file, where one item may stand without brackets. */
export const texts = z
  .union([z.string(), z.array(z.string())], 'must be a text in quotes, or a list such as ["a", "b"]')
  .transform((given) => [given].flat());

const BAD_CHANCE = 'must be a chance above 0 and below 1, such as 0.99, without quotes';
const chanceSyntax = { parse: chance, inJobFile: z.number(BAD_CHANCE).gt(0, BAD_CHANCE).lt(1, BAD_CHANCE) };
const onOff = { inJobFile: setting.flag() };
const duration = durationUpTo(LIMITS.durationMs);
const siteList = texts.refine((sites) => sites.length > 0, 'must name at least one site');
const variableTable = setting
  .table(
    z.string().regex(/^[A-Za-z_]\w*$/, 'must be of letters, digits and "_"'),
    z.string('must be a text in quotes'),
    'env = { NAME = "value" }',
  )
  .transform((table) => Object.entries(table).map(([name, value]) => `${name}=${value}`));

function countIn(min: number, max: number): Syntax<number> {
  return { parse: wholeNumber(min, max), inJobFile: setting.count(min, max) };
}

/** The type makes a request field without a flag a compile error. Only job files can set `failuresPerHour`. */
const FLAGS: { [Key in Exclude<keyof JobOptions, 'failuresPerHour'>]: Flag<NonNullable<JobOptions[Key]>> } = {
  array: [
    '--array <indices>',
    'run one task per index, as in 1-100, 0-90:10 or 1,5,9; with %N at the end, at most N run at once',
    { parse: parseArray },
  ],
  each: [
    '--each <glob>',
    'run one task per matching file, which is its input and replaces {} in the command',
    { parse: repeated, conflicts: ['array'] },
  ],
  table: [
    '--table <file>',
    'run one task per row of a CSV or TSV file; {COLUMN} in the command, --in, --out and --env stands for its cell',
    { conflicts: ['array', 'each'] },
  ],
  in: [
    '--in <path>',
    'send this file or directory; with {index} in the path, each task gets its own (repeatable)',
    { parse: repeated, inJobFile: texts },
  ],
  out: [
    '--out <glob>',
    'bring back the files that match (repeatable; default: all that the task created or changed)',
    { parse: repeated },
  ],
  image: [
    '--image <ref>',
    'run in this image: docker://HOST/NAME:TAG or @DIGEST, an OCI or Docker archive, a .sif, or a directory',
    { inJobFile: z.string('must be a text in quotes, such as "docker://debian:12" or "tool.sif"') },
  ],
  entrypoint: [
    '--entrypoint',
    "give the command's words to the image's entry point, as `apptainer run` does",
    onOff,
  ],
  carry: [
    '--carry <path>',
    'send this file or directory from anywhere; tasks see it read-only at the same absolute path (repeatable)',
    { parse: repeated, inJobFile: texts },
  ],
  leaveOut: [
    '--leave-out <path>',
    'do not send this part of a directory of --in or --carry, or what this link leads to (repeatable)',
    { parse: repeated, inJobFile: texts },
  ],
  conda: [
    '--conda <name|path>',
    'send this conda environment, and run the tasks with it activated',
    { inJobFile: z.string("must be an environment's name or path, in quotes") },
  ],
  venv: [
    '--venv <path>',
    'send this Python venv with its interpreter, and run the tasks with it activated',
    { inJobFile: z.string('must be a path in quotes') },
  ],
  env: [
    '--env <NAME=VALUE>',
    'set an environment variable for the task (repeatable)',
    { parse: variable, inJobFile: variableTable },
  ],
  cpus: ['--cpus <count>', 'CPUs for each task (default: 1)', countIn(1, LIMITS.cpus)],
  ranks: [
    '--tasks <count>',
    'start this many ranks of the command together; --cpus, --mem and --gpus are then for each',
    countIn(1, LIMITS.ranks),
  ],
  gpus: ['--gpus <count>', 'GPUs for each task', countIn(0, LIMITS.gpus)],
  memoryBytes: [
    '--mem <size>',
    'memory for each task, such as 4G; a task that uses more is stopped',
    { parse: size, inJobFile: setting.size() },
  ],
  timeLimitMs: [
    '--time <duration>',
    'time limit for each task, such as 90s, 2h or 1-12:00:00',
    { parse: duration, inJobFile: setting.duration(1, LIMITS.durationMs) },
  ],
  deadlineMs: [
    '--deadline <duration>',
    'how soon the results are wanted; `estimate` and `status` show the chance of meeting that',
    { parse: duration },
  ],
  after: ['--after <id>', 'start only after this job has succeeded (repeatable)', { parse: jobIds }],
  afterAny: [
    '--after-any <id>',
    'start only after this job has ended, successfully or not (repeatable)',
    { parse: jobIds },
  ],
  fromJobs: [
    '--from-job <id>',
    "start after this job has succeeded, with its outputs as inputs; --in with a placeholder picks out each task's own (repeatable)",
    { parse: jobIds },
  ],
  tags: [
    '--needs <tag>',
    'software or data that the site must have, such as samtools or samtools/1.19 (repeatable)',
    { parse: names, inJobFile: texts },
  ],
  platform: [
    '--platform <name>',
    'the platform to run on, such as linux-arm64, or "any" (default: this site\'s)',
    { inJobFile: z.string('must be a text in quotes, such as "linux-x64" or "any"') },
  ],
  cpuLevel: [
    '--cpu-level <level>',
    'run only on CPUs of at least this instruction set level, such as x86-64-v3',
    { choices: CPU_LEVELS, inJobFile: z.enum(CPU_LEVELS) },
  ],
  sites: ['--sites <a,b>', 'run only at these sites', { parse: names, inJobFile: siteList }],
  localOnly: ['--local-only', 'run only at this site', { ...onOff, conflicts: ['sites'] }],
  forward: [
    '--forward',
    'let the job go to partners, if this site forwards only the jobs that ask',
    { ...onOff, conflicts: ['localOnly'] },
  ],
  objective: [
    '--objective <goal>',
    'whether to end soonest, or to wait for the most reliable site (default: time)',
    { choices: ['time', 'reliability'] },
  ],
  minReliability: [
    '--min-reliability <chance>',
    'run only where a task survives with this chance, such as 0.95',
    chanceSyntax,
  ],
  verify: [
    '--verify <chance>',
    'compare the results of several sites until each is right with this chance, such as 0.99',
    { ...chanceSyntax, conflicts: ['atMostOnce', 'localOnly'] },
  ],
  retries: ['--retries <count>', 'run a failed task again up to this many times', countIn(0, LIMITS.retries)],
  atMostOnce: ['--at-most-once', 'end a task as lost rather than risk running it twice', onOff],
  name: ['--name <name>', 'the name of the job in listings', { parse: jobName }],
};

type Key = keyof typeof FLAGS;
const KEYS = Object.keys(FLAGS) as Key[];

/** Commander names a value after its flag: "time" for `timeLimitMs`. */
function attributeOf(key: Key): string {
  return new Option(FLAGS[key][0]).attributeName();
}

export function withJobOptions<Parser extends Command>(command: Parser, keys = KEYS): Parser {
  for (const key of keys) {
    const [usage, help, { parse, choices, conflicts = [] } = {}] = FLAGS[key] as Flag<unknown>;
    const option = new Option(usage, help).conflicts((conflicts as Key[]).map(attributeOf));
    if (parse) option.argParser(parse);
    command.addOption(choices ? option.choices(choices.map(String)) : option);
  }
  return command;
}

/** The job options that `command` has parsed, without its other options. */
export function jobOptionsOf(command: Command): JobOptions {
  const given = KEYS.map((key) => [key, command.getOptionValue(attributeOf(key))]);
  return Object.fromEntries(given.filter(([, value]) => value !== undefined));
}

/** The options that a job file may set. `--at-most-once` is written there as `at_most_once`. */
export const JOB_FILE_KEYS = KEYS.flatMap((option) => {
  const [usage, , { inJobFile: schema } = {}] = FLAGS[option];
  return schema ? { key: new Option(usage).name().replaceAll('-', '_'), option, schema } : [];
});
