import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, daemonPid, endpointOf, SITE_FILES, UnreachableError, UserError } from '@intertie/api';
import type { Command } from 'commander';
import { UsageError } from './errors.ts';
import { note } from './terminal/print.ts';

const RESTART_PATIENCE_MS = 300_000;
const STARTING_PATIENCE_MS = 30_000;
const RETRY_MS = 100;

export const DIR_OPTION = ['--dir <dir>', "the site's directory (default: $INTERTIE_DIR)"] as const;

export function givenDir(command: Command): string | undefined {
  return command.opts().dir ?? command.optsWithGlobals().dir ?? (process.env.INTERTIE_DIR || undefined);
}

export function siteDirOf(command: Command): string {
  const dir = givenDir(command);
  if (dir) return dir;
  throw new UsageError('No directory was named. Give --dir, or set INTERTIE_DIR.');
}

export async function connect(command: Command): Promise<Client> {
  const dir = givenDir(command);
  if (dir) return connectLocally(dir);
  const { INTERTIE_URL: url, INTERTIE_TOKEN: token = '' } = process.env;
  if (!url)
    throw new UsageError(
      'No gateway was named. Give --dir, or set INTERTIE_DIR, or INTERTIE_URL with INTERTIE_TOKEN.',
    );
  if (!URL.canParse(url) || !url.startsWith('http://')) {
    throw new UsageError(
      `INTERTIE_URL must look like http://127.0.0.1:4851. A site's own is in its ${SITE_FILES.url}.`,
    );
  }
  if (!/^[!-~]+$/.test(token.trim()))
    throw new UsageError(`INTERTIE_URL needs INTERTIE_TOKEN. Set it to the site's ${SITE_FILES.token}.`);
  return new Client(() => ({ url, token: token.trim() }));
}

async function connectLocally(dir: string): Promise<Client> {
  if (!existsSync(join(dir, SITE_FILES.config))) {
    const cure = `Name a directory that \`intertie init\` made, or a site of a testnet, such as ${join(dir, 'a')}.`;
    throw new UserError(`${dir} has no readable ${SITE_FILES.config}. ${cure}`);
  }
  const isStarting = (): boolean => daemonPid(dir) !== undefined && !existsSync(join(dir, SITE_FILES.url));
  for (let waitedMs = 0; waitedMs < STARTING_PATIENCE_MS && isStarting(); waitedMs += RETRY_MS)
    await sleep(RETRY_MS);
  return new Client(() => endpointOf(dir));
}

/** For long waits: a gateway that restarts has lost nothing, so neither should they. */
export async function acrossRestarts<Value>(
  call: () => Promise<Value>,
  patienceMs = RESTART_PATIENCE_MS,
): Promise<Value> {
  for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof UnreachableError) || waitedMs >= Math.min(patienceMs, RESTART_PATIENCE_MS))
        throw error;
      if (waitedMs === 0)
        note('The gateway has stopped answering. The job is safe, so this waits for it to come back.');
      await sleep(RETRY_MS);
    }
  }
}
