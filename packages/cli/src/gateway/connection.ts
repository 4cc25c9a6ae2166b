import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AnyEndpoint, Client, endpointOf, urlProblem } from '@intertie/api';
import { daemonPid, SITE_FILES, UserError } from '@intertie/common';
import type { Command } from 'commander';
import { UsageError } from '../process/errors.ts';
import { accountEndpoint } from './account-login.ts';
import { hasClientConfig, readClientConfig } from './client-config.ts';
import { isToken, readCaCertificate } from './credentials.ts';
import { hasLogin, savedLogin } from './saved-login.ts';
import { hasDaemonProcess, isOnFullDisk } from './starting-daemon.ts';

const STARTUP_TIMEOUT_MS = 30_000;
const FULL_DISK_TIMEOUT_MS = 5_000;
const POLL_MS = 100;

export function givenDir(command: Command): string | undefined {
  return command.opts().dir ?? command.optsWithGlobals().dir ?? (process.env.INTERTIE_DIR || undefined);
}

export function siteDirOf(command: Command): string {
  const dir = givenDir(command);
  if (dir) return dir;
  throw new UsageError('No directory was named. Give --dir, or set INTERTIE_DIR.');
}

export function isGatewayNamed(dir: string | undefined): boolean {
  return Boolean(dir || process.env.INTERTIE_URL) || hasLogin() || hasClientConfig();
}

export async function connect(command: Command): Promise<Client> {
  const dir = givenDir(command);
  return dir ? connectLocally(dir) : new Client(remoteEndpoint());
}

/** The gateway that the environment names, or else that of the saved login, or else the site's own. */
function remoteEndpoint(): AnyEndpoint {
  const { INTERTIE_URL: url, INTERTIE_TOKEN: token = '', INTERTIE_CA: caPath } = process.env;
  if (!url) {
    // A token without a URL is a mistake, and using the saved login instead would act as a different user.
    if (token) throw new UsageError('INTERTIE_TOKEN needs INTERTIE_URL. Set both, or neither.');
    const login = savedLogin();
    if (login) return login;
    if (hasClientConfig()) return accountEndpoint(readClientConfig());
    throw new UsageError(
      'No gateway was named. Run `intertie login URL`, or give --dir, or set INTERTIE_DIR, or INTERTIE_URL with INTERTIE_TOKEN.',
    );
  }
  const problem = urlProblem(url);
  if (problem) throw new UsageError(`INTERTIE_URL ${problem}.`);
  if (!isToken(token.trim()))
    throw new UsageError('INTERTIE_URL needs INTERTIE_TOKEN. Set it to the token that you were given.');
  return { url, token: token.trim(), ca: caPath ? readCaCertificate(caPath) : undefined };
}

async function connectLocally(dir: string): Promise<Client> {
  if (!existsSync(join(dir, SITE_FILES.config))) {
    const cure = `Name a directory that \`intertie init\` made, or a site of a testnet, such as ${join(dir, 'a')}.`;
    throw new UserError(`${dir} has no readable ${SITE_FILES.config}. ${cure}`);
  }
  const isStarting = (): boolean =>
    daemonPid(dir) === undefined ? hasDaemonProcess(dir) : !existsSync(join(dir, SITE_FILES.url));
  for (let waitedMs = 0; waitedMs < STARTUP_TIMEOUT_MS && isStarting(); waitedMs += POLL_MS) {
    if (waitedMs >= FULL_DISK_TIMEOUT_MS && isOnFullDisk(dir))
      throw new UserError(
        `The disk is full, so the daemon in ${dir} cannot finish starting. Free some space, and it goes on by itself.`,
      );
    await sleep(POLL_MS);
  }
  return new Client(() => endpointOf(dir));
}
