import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { posix, relative } from 'node:path';
import { SITE_FILES, UserError } from '@intertie/api';
import { LIMITS, pathProblem } from '@intertie/protocol';
import { glob, isDynamicPattern } from 'tinyglobby';
import { UsageError } from '../errors.ts';
import { note } from '../terminal/print.ts';

export interface LocalFile {
  kind: 'file';
  path: string;
  bytes: number;
  executable: boolean;
  /** Where its bytes are, or the bytes themselves. */
  source: string | Uint8Array;
}

export type LocalEntry = LocalFile | { kind: 'directory'; path: string };

export function isInside(root: string, path: string): boolean {
  return !`${relative(root, path)}/`.startsWith('../');
}

/** The path without "./" and the like, or "." for the directory itself. It keeps its place in the task's directory. */
export function withinTask(given: string, option: string): string {
  const path = given
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');
  const problem =
    given === '' ? 'is empty' : given.startsWith('/') ? 'is absolute' : path && pathProblem(path);
  if (!problem) return path || '.';
  throw new UsageError(
    `${option} ${JSON.stringify(given)} ${problem}. Submit from a directory that holds it, and give a relative path.`,
  );
}

/** The files that the globs match, in natural order. A glob that names a file as it stands is that file. */
export async function expand(patterns: string[], option: string): Promise<string[]> {
  const found = new Set<string>();
  for (const given of patterns) {
    const pattern = withinTask(given, option);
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

/** All that the paths name, by path. A link counts as what it points to, if that is beneath this directory. */
export async function gather(paths: string[]): Promise<Map<string, LocalEntry>> {
  const entries = new Map<string, LocalEntry>();
  for (const given of paths) {
    const path = withinTask(given, '--in');
    const named = !existsSync(path) && isDynamicPattern(path) ? await expand([path], '--in') : [path];
    for (const each of named) await add(each, entries, []);
  }
  return entries;
}

async function add(path: string, entries: Map<string, LocalEntry>, ancestors: string[]): Promise<void> {
  const refusal = (problem: string, cure: string): UserError =>
    new UserError(`The input ${JSON.stringify(path)} ${problem}. ${cure}`);
  const source = await realpath(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
    if (path.includes('\uFFFD')) throw refusal('has a name that is not UTF-8', 'Rename it.');
    throw refusal(`does not exist in ${process.cwd()}`, 'Check the path, and where any link points.');
  });
  if (!isInside(process.cwd(), source)) {
    throw refusal(
      `leaves this directory through a link, to ${source}`,
      'Copy or hard-link it here, or submit from a directory that holds both.',
    );
  }
  if (ancestors.includes(source)) throw refusal('is a link to a directory that holds it', 'Remove the link.');
  const problem = path === '.' ? undefined : pathProblem(path);
  if (problem) throw refusal(problem, 'Rename it.');
  if (entries.size >= LIMITS.filesPerSet)
    throw refusal(`is beyond the limit of ${LIMITS.filesPerSet} inputs`, 'Pack them with tar.');

  const stats = await stat(source);
  if (stats.isFile()) {
    entries.set(path, {
      kind: 'file',
      path,
      source,
      bytes: stats.size,
      executable: (stats.mode & 0o100) !== 0,
    });
    return;
  }
  if (!stats.isDirectory()) throw refusal('is neither a file nor a directory', 'Leave it out.');
  const names = await readdir(source);
  if (names.includes(SITE_FILES.config) && names.includes(SITE_FILES.token)) {
    note(`${path} is a site's directory, with its key and token, and is not sent.`);
    return;
  }
  if (path !== '.') entries.set(path, { kind: 'directory', path });
  for (const name of names) await add(posix.join(path, name), entries, [...ancestors, source]);
}
