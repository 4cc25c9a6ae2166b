import { accessSync, constants, lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AllowedDirectory, DeliveryPlan } from '@intertie/core';
import { attempt } from 'es-toolkit';
import { isInside } from '../../files/paths.ts';

const statsOf = (path: string): ReturnType<typeof lstatSync> =>
  attempt(() => lstatSync(path))[1] ?? undefined;
const isWritable = (path: string): boolean => !attempt(() => accessSync(path, constants.W_OK))[0];
const isOwn = (path: string): boolean => statsOf(path)?.uid === process.getuid?.();

/** Finds a path that may not be written, or a change that would fail only after the commit, when nothing is undone. */
export function undeliverablePath(
  { targets, staying }: DeliveryPlan,
  allowed: AllowedDirectory[],
  isDirectory: (path: string) => boolean,
): string | undefined {
  const isAllowed = (path: string): boolean => allowed.some((dir) => isInside(dir.path, path));
  const made = new Set(targets.flatMap(({ entries }) => entries.map(({ path }) => path)));
  const canLink = (path: string, into: string): boolean =>
    isAllowed(path) &&
    isDirectory(dirname(path)) &&
    statsOf(path)?.dev === statsOf(into)?.dev &&
    (isOwn(path) || isWritable(path));

  for (const { path, entries, removed } of targets) {
    if (!isAllowed(path)) return path;
    // Linux moves a directory only if it may change its "..".
    const stuck = removed
      .map((name) => `${path}/${name}`)
      .find((each) => isDirectory(each) && !isWritable(each));
    if (stuck) return stuck;
    for (const entry of entries)
      if (entry.kind === 'hard-link' && !made.has(entry.target) && !canLink(entry.target, path))
        return entry.path;
  }
  return staying.find(({ path, kind }) => !isAllowed(path) || (kind === 'attributes' && !isOwn(path)))?.path;
}
