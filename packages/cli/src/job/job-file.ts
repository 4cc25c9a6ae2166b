import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { decodeText, formatSize, readToml, setting, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { JOB_FILE_KEYS, type JobOptions, texts } from '../arguments/job-options.ts';
import { parseArray } from '../arguments/job-values.ts';
import { mergeOptions } from '../arguments/merge-options.ts';
import { UsageError } from '../process/errors.ts';

const REFERENCE = 'docs/users/pipelines.md';

interface ModuleEntry {
  name: string;
  command: string[];
  after: string[];
  pairedWith: string[];
  /** The module's options include the defaults from the top of the file. */
  options: JobOptions;
}

export interface JobFile {
  name: string;
  objective: JobOptions['objective'];
  modules: ModuleEntry[];
}

const BAD_NAME = 'must be a text of 1 to 200 characters, in quotes';

const array = setting.parsed(
  (text) => attempt(() => parseArray(text))[1] ?? undefined,
  'indices such as "1-100", "0-90:10" or "1-1000%50"',
);

const BAD_COMMAND = 'must be given, as a line of shell in quotes or as a list such as ["python3", "fit.py"]';
const command = z
  .union([z.string(), z.array(z.string())], BAD_COMMAND)
  .refine((given) => [given].flat()[0]?.trim(), BAD_COMMAND)
  .transform((given) => (typeof given === 'string' ? ['sh', '-ec', given] : given));

const SHARED_KEYS = [
  ...JOB_FILE_KEYS,
  { key: 'failures_per_hour', option: 'failuresPerHour', schema: setting.number(0, 1e6) },
];

/** A module may have these keys. At the top of the file they hold for every module. */
const common = z.strictObject(
  Object.fromEntries(SHARED_KEYS.map(({ key, schema }) => [key, schema.optional()])) as object,
);

const moduleSchema = common
  .extend({
    command,
    array: array.optional(),
    each: texts.refine((globs) => globs.length > 0, 'must name at least one glob').optional(),
    table: z.string('must be the path of a sample sheet, in quotes').optional(),
    out: texts.optional(),
    after: texts.default([]),
    paired_with: texts.default([]),
  })
  .refine(({ array, each }) => !(array && each), 'has both array and each. Keep one')
  .refine(
    ({ array, each, table }) => !(table && (array || each)),
    'has a table, and array or each too. Keep one',
  );

const fileSchema = common.extend({
  name: z.string(BAD_NAME).min(1, BAD_NAME).max(200, BAD_NAME).optional(),
  objective: setting.oneOf(['time', 'reliability']).optional(),
  deadline: setting.duration(1, LIMITS.durationMs).optional(),
  modules: setting.table(z.string(), moduleSchema, 'each under its own [modules.NAME]').default({}),
});

function optionsOf(table: Record<string, unknown>): JobOptions {
  return Object.fromEntries(SHARED_KEYS.map(({ key, option }) => [option, table[key]]));
}

export function parseJobFile(bytes: Uint8Array, path: string): JobFile {
  const file = readToml(decodeText(bytes), fileSchema, path, REFERENCE);
  const { objective, deadline, modules } = file;
  const entries = Object.entries(modules).map(([name, module]) => {
    const { command, after, paired_with: pairedWith, array, each, table, out } = module;
    const own = { ...optionsOf(module), array, each, table, out, deadlineMs: deadline };
    return { name, command, after, pairedWith, options: mergeOptions(optionsOf(file), own) };
  });
  const fileName = basename(path).replace(/\.toml$/i, '');
  return { name: file.name ?? (fileName.slice(0, 60) || 'job'), objective, modules: entries };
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
