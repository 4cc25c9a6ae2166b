import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText, readToml, SITE_FILES, UserError } from '@intertie/common';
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

/** Error messages call the text `source`. */
export function parseConfig(text: string, source: string): Config {
  return readToml(text, configSchema, source, 'docs/reference/configuration.md');
}
