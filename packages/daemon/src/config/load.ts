import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText, SITE_FILES, UserError } from '@intertie/api';
import { parse, TomlError } from 'smol-toml';
import type * as z from 'zod';
import { type Config, configSchema } from './schema.ts';

export async function loadConfig(dir: string): Promise<Config> {
  const path = join(dir, SITE_FILES.config);
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    throw new UserError(
      `${dir} has no ${SITE_FILES.config}. Make a site there with: intertie init --dir ${dir} --name NAME`,
    );
  });
  return parseConfig(decodeText(bytes), path);
}

/** `source` names the text in messages. */
export function parseConfig(text: string, source: string): Config {
  const result = configSchema.safeParse(parseToml(text, source));
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key is the cause, and the missing one only its effect.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new UserError(`${source}: ${issue && describe(issue)}.`);
}

function parseToml(text: string, source: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    const line = text.split('\n')[error.line - 1] ?? '';
    const hint = /[“”‘’]/.test(line)
      ? 'Use straight quotes (")'
      : 'Each setting is a line such as key = "text"';
    throw new UserError(`${source}, line ${error.line}: ${cause}. ${hint}.`);
  }
}

function describe(issue: z.core.$ZodIssue): string {
  const path = issue.path.filter((part) => typeof part === 'string');
  if (issue.code === 'unrecognized_keys') {
    const key = [...path, issue.keys[0]].join('.');
    return `${key} is not a setting. Check its spelling and its [section] against docs/configuration.md`;
  }
  if (issue.code === 'invalid_key') return `the name of ${path.join('.')} ${issue.issues[0]?.message}`;
  const isSection = issue.code === 'invalid_type' && ['object', 'record'].includes(issue.expected);
  return `${path.join('.')} ${isSection ? `must be a section: [${path.join('.')}]` : issue.message}`;
}
