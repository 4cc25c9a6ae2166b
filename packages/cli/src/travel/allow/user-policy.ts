// The file in which `intertie allow` keeps a user's decisions. `intertie sbatch` loads this, so it imports little.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '@intertie/common';
import type { AllowedDirectory, UserPolicy } from '@intertie/core';
import { attempt, isPlainObject } from 'es-toolkit';
import { privateDirectory, travelDirectory } from '../state/travel-state.ts';

/** It lies with the state, since an agent on any login node must see a removal at once. */
function policyPath(): string {
  return join(travelDirectory(), 'allowed.json');
}

export function hasAllowedDirectories(): boolean {
  return attempt(() => readUserPolicy().allowed.length > 0)[1] ?? false;
}

export function readUserPolicy(): UserPolicy {
  const path = policyPath();
  if (!existsSync(path)) return { allowed: [], variables: {} };
  const text = readFileSync(path, 'utf8');
  const { allowed, variables } = attempt(() => JSON.parse(text))[1] ?? {};
  if (Array.isArray(allowed) && allowed.every(isAllowedDirectory) && isPlainObject(variables))
    return { allowed, variables };
  throw new UserError(`${path} is damaged, so no job travels. Remove it, and run \`intertie allow\` again.`);
}

export function saveUserPolicy(policy: UserPolicy): void {
  const tempPath = join(privateDirectory(travelDirectory()), `allowed.${randomUUID()}`);
  writeFileSync(tempPath, `${JSON.stringify(policy, null, 2)}\n`, { mode: 0o600, flag: 'wx', flush: true });
  renameSync(tempPath, policyPath());
}

function isAllowedDirectory(value: Partial<AllowedDirectory> | null): boolean {
  const isTextList = (list: unknown): boolean =>
    Array.isArray(list) && list.every((item) => typeof item === 'string');
  return typeof value?.path === 'string' && isTextList(value.except) && isTextList(value.sites ?? []);
}
