import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { decodeText, formatSize, readToml, setting, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import * as z from 'zod';
import { type JobOptions, parseArray, type TaskArray } from '../arguments/job-options.ts';
import { mergeOptions } from '../arguments/merge-options.ts';
import { UsageError } from '../process/errors.ts';

const REFERENCE = 'docs/modular-jobs.md';

interface ModuleEntry {
  name: string;
  command: string[];
  after: string[];
  pairedWith: string[];
  failuresPerHour: number | undefined;
  /** With the file's defaults in them. */
  options: JobOptions;
}

export interface JobFile {
  name: string;
  objective: JobOptions['objective'];
  modules: ModuleEntry[];
}

function arrayOf(text: string): TaskArray | undefined {
  try {
    return parseArray(text);
  } catch {
    return undefined;
  }
}

/** A table. Whoever writes a list instead is shown `example`. */
function tableOf<Value>(
  key: z.ZodString,
  value: z.ZodType<Value>,
  example: string,
): z.ZodType<Record<string, Value>> {
  return z
    .unknown()
    .refine((given) => !Array.isArray(given), `must not be a list. Write ${example}`)
    .pipe(z.record(key, value));
}

const texts = z
  .union([z.string(), z.array(z.string())], 'must be a text in quotes, or a list such as ["a", "b"]')
  .transform((given) => [given].flat());

const CHANCE = 'must be a chance above 0 and below 1, such as 0.99, without quotes';
const chance = z.number(CHANCE).gt(0, CHANCE).lt(1, CHANCE);
const flag = setting.flag();
const duration = setting.duration(1, LIMITS.durationMs);
const NAME = 'must be a text of 1 to 200 characters, in quotes';

const COMMAND = 'must be given, as a line of shell in quotes or as a list such as ["python3", "fit.py"]';
const command = z
  .union([z.string(), z.array(z.string())], COMMAND)
  .refine((given) => [given].flat()[0]?.trim(), COMMAND)
  .transform((given) => (typeof given === 'string' ? ['sh', '-ec', given] : given));

/** At the top of the file these hold for every module. */
const common = z
  .strictObject({
    in: texts,
    env: tableOf(
      z.string().regex(/^[A-Za-z_]\w*$/, 'must be of letters, digits and "_"'),
      z.string('must be a text in quotes'),
      'env = { NAME = "value" }',
    ),
    cpus: setting.count(1, LIMITS.cpus),
    gpus: setting.count(0, LIMITS.gpus),
    tasks: setting.count(1, LIMITS.ranks),
    mem: setting.size(),
    time: duration,
    needs: texts,
    platform: z.string('must be a text in quotes, such as "linux-x64" or "any"'),
    sites: texts.refine((sites) => sites.length > 0, 'must name at least one site'),
    local_only: flag,
    forward: flag,
    min_reliability: chance,
    verify: chance,
    failures_per_hour: setting.number(0, 1e6),
    retries: setting.count(0, LIMITS.retries),
    at_most_once: flag,
  })
  .partial();

const moduleSchema = common
  .extend({
    command,
    array: setting.parsed(arrayOf, 'indices such as "1-100", "0-90:10" or "1-1000%50"').optional(),
    each: texts.refine((globs) => globs.length > 0, 'must name at least one glob').optional(),
    out: texts.optional(),
    after: texts.default([]),
    paired_with: texts.default([]),
  })
  .refine(({ array, each }) => !(array && each), 'has both array and each. Keep one');

const fileSchema = common.extend({
  name: z.string(NAME).min(1, NAME).max(200, NAME).optional(),
  objective: setting.oneOf(['time', 'reliability']).optional(),
  deadline: duration.optional(),
  modules: tableOf(z.string(), moduleSchema, 'each under its own [modules.NAME]').default({}),
});

function optionsOf({
  env,
  local_only,
  min_reliability,
  at_most_once,
  failures_per_hour: _,
  ...same
}: z.output<typeof common>): JobOptions {
  return {
    ...same,
    env: Object.entries(env ?? {}).map(([name, value]) => `${name}=${value}`),
    localOnly: local_only,
    minReliability: min_reliability,
    atMostOnce: at_most_once,
  };
}

export function parseJobFile(bytes: Uint8Array, path: string): JobFile {
  const { name, objective, deadline, modules, ...defaults } = readToml(
    decodeText(bytes),
    fileSchema,
    path,
    REFERENCE,
  );
  return {
    name:
      name ??
      (basename(path)
        .replace(/\.toml$/i, '')
        .slice(0, 60) ||
        'job'),
    objective,
    modules: Object.entries(modules).map(
      ([name, { command, after, paired_with, array, each, out, ...own }]) => ({
        name,
        command,
        after,
        pairedWith: paired_with,
        failuresPerHour: own.failures_per_hour ?? defaults.failures_per_hour,
        options: mergeOptions(optionsOf(defaults), { ...optionsOf(own), array, each, out, deadline }),
      }),
    ),
  };
}

export async function readJobFile(path: string): Promise<JobFile> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile())
    throw new UsageError(`There is no job file called ${JSON.stringify(path)}. Check the path.`);
  if (stats.size > LIMITS.jobFileBytes)
    throw new UserError(
      `${path} is over ${formatSize(LIMITS.jobFileBytes)}, the limit for a job file. Move long commands into scripts.`,
    );
  return parseJobFile(await readFile(path), path);
}
