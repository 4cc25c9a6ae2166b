import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile, SITE_FILES, UserError } from '@intertie/common';
import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import { parseConfig } from './load.ts';
import { createKey, loadToken } from './secrets.ts';
import { configText, type SiteOptions } from './template.ts';

/** Says why these options would not make a valid configuration, or returns undefined if they would. */
export function optionsProblem(options: SiteOptions): string | undefined {
  try {
    parseConfig(configText(options), 'These options make no valid site');
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

/** Makes a site's directory, and returns its peer id. */
export async function initSite(dir: string, options: SiteOptions): Promise<string> {
  const path = join(dir, SITE_FILES.config);
  if (existsSync(path))
    throw new UserError(`${dir} is a site already. Edit ${path}, or choose another --dir.`);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const key = await createKey(dir);
  await loadToken(dir);
  // The configuration is written last, so that a directory that has one is a complete site.
  await replaceFile(path, configText(options), { flush: true });
  return peerIdFromPrivateKey(key).toString();
}
