import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Endpoint } from '@intertie/api';
import { UserError } from '@intertie/common';
import { userDirectory } from '../process/user-directories.ts';

export function loginPath(): string {
  return join(userDirectory('config'), 'login.json');
}

export function hasLogin(): boolean {
  return existsSync(loginPath());
}

export function savedLogin(): Endpoint | undefined {
  if (!hasLogin()) return undefined;
  const { url, token, ca } = fieldsOf(readFileSync(loginPath(), 'utf8'));
  if (typeof url === 'string' && typeof token === 'string')
    return { url, token, ca: typeof ca === 'string' ? ca : undefined };
  throw new UserError(`${loginPath()} is damaged. Run \`intertie login\` again.`);
}

/** Through a new file, so that it is whole and private whatever was there before. */
export function saveLogin(endpoint: Endpoint): void {
  const path = loginPath();
  const tempPath = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(tempPath, `${JSON.stringify(endpoint, null, 2)}\n`, { mode: 0o600, flag: 'wx', flush: true });
  renameSync(tempPath, path);
}

export function forgetLogin(): void {
  rmSync(loginPath(), { force: true });
}

function fieldsOf(json: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(json) };
  } catch {
    return {};
  }
}
