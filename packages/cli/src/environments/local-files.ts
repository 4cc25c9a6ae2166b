// Looking at the user's files, most of which may or may not exist.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText } from '@intertie/common';
import { attempt } from 'es-toolkit';
import { absolutePathOf } from '../trees/carry.ts';

/** Makes a path absolute. No shell has expanded "~" or $HOME in a job file or an #INTERTIE line. */
export function absolutePath(given: string): string {
  return resolve(absolutePathOf(given.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, '~')));
}

/** Undefined if the path leads nowhere. */
export function realPathOf(path: string): string | undefined {
  return attempt(() => realpathSync.native(path))[1] ?? undefined;
}

/** Whether a host keeps its own programs in this directory. */
export function holdsSystemPrograms(directory: string): boolean {
  return /^(\/usr(\/local)?)?\/s?bin$/.test(directory);
}

export function isDirectory(path: string): boolean {
  return attempt(() => statSync(path).isDirectory())[1] ?? false;
}

export function textOf(path: string): string {
  return attempt(() => decodeText(readFileSync(path)))[1] ?? '';
}

export function namesIn(directory: string): string[] {
  return attempt(() => readdirSync(directory).sort())[1] ?? [];
}
