// The paths and globs that a user gives, which must stay inside the directory that the job is submitted from.
import { stat } from 'node:fs/promises';
import { relative } from 'node:path';
import { UserError } from '@intertie/common';
import { pathProblem } from '@intertie/protocol';
import { glob } from 'tinyglobby';
import { UsageError } from '../process/errors.ts';

export function isInside(root: string, path: string): boolean {
  return !`${relative(root, path)}/`.startsWith('../');
}

/** Whether every host has its own directory there. */
export function isInSystem(path: string): boolean {
  return /^\/(usr|bin|sbin|lib(x?32|64|exec)?|etc|dev|proc|sys)(\/|$)/.test(path);
}

/** Normalises a path that must lie inside the task's directory: "./a//b" becomes "a/b", and "./" becomes ".". */
export function taskRelativePath(given: string, option: string): string {
  const path = given
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');
  const problem =
    given === '' ? 'is empty' : given.startsWith('/') ? 'is absolute' : path && pathProblem(path);
  if (!problem) return path || '.';
  const isOutside = /^\/|(^|\/)\.\.(\/|$)/.test(given);
  const cure =
    isOutside && option !== '--out'
      ? 'Send it with --carry, which tasks see at its absolute path, or submit from a directory that holds it.'
      : 'Submit from a directory that holds it, and give a relative path.';
  throw new UsageError(`${option} ${JSON.stringify(given)} ${problem}. ${cure}`);
}

/** The files that the globs match, in natural order. A pattern that is also the name of a file means that file. */
export async function expandGlobs(patterns: string[], option: string): Promise<string[]> {
  const found = new Set<string>();
  for (const given of patterns) {
    const pattern = taskRelativePath(given, option);
    const isFile = (await stat(pattern).catch(() => undefined))?.isFile();
    const matches = isFile ? [pattern] : await glob(pattern);
    if (matches.length === 0)
      throw new UserError(
        `${option} ${JSON.stringify(given)} matches no file in ${process.cwd()}. Check the pattern.`,
      );
    for (const match of matches) found.add(match);
  }
  return [...found].sort(new Intl.Collator('en', { numeric: true }).compare);
}
