import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Endpoint } from '@intertie/api';
import { UserError } from '@intertie/common';
import { attempt } from 'es-toolkit';
import { userDirectory } from '../process/user-directories.ts';

export function loginPath(): string {
  return join(userDirectory('config'), 'login.json');
}

export function hasLogin(): boolean {
  return existsSync(loginPath());
}

export function savedLogin(): Endpoint | undefined {
  if (!hasLogin()) return undefined;
  const text = readFileSync(loginPath(), 'utf8');
  const { url, token, ca } = attempt(() => JSON.parse(text))[1] ?? {};
  if (typeof url === 'string' && typeof token === 'string')
    return { url, token, ca: typeof ca === 'string' ? ca : undefined };
  throw new UserError(`${loginPath()} is damaged. Run \`intertie login\` again.`);
}

/** Writes a new file and renames it, so that the login is complete and private even if the old file was not. */
export function saveLogin(endpoint: Endpoint): void {
  const path = loginPath();
  const tempPath = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(tempPath, `${JSON.stringify(endpoint, null, 2)}\n`, { mode: 0o600, flag: 'wx', flush: true });
  renameSync(tempPath, path);
}
