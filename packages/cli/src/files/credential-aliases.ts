// A credential may have a second, harmless name: ".netrc" is a link to "dotfiles/netrc", "~/.aws" is a link to scratch
// space, or a backup holds a hard link to it.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { attempt, memoize } from 'es-toolkit';
import { hasCredentialName, isCredentialPath, mayNameCredential } from './credentials.ts';
import { stampOf } from './file-version.ts';
import type { DiskFile } from './local-entry.ts';

type FileTest = (file: { source: string; version?: { stamp: string } }) => boolean;

/**
 * The files that are credentials under another name. The other names are looked for in the home directory and among
 * `seen`, the absolute paths of the links and the credentials that were met on the way to the files.
 */
export function aliasesOfCredentials(files: DiskFile[], seen: string[]): DiskFile[] {
  if (files.length === 0) return [];
  const [isAliasHere, isAliasInHome] = [aliasTestOf(seen), aliasTestOfHome(homedir())];
  return files.filter((file) => isAliasHere(file) || isAliasInHome(file));
}

const aliasTestOfHome = memoize((home: string) => aliasTestOf(usualPathsIn(home)));

/** The places in a home directory where credentials are kept. */
export function usualPathsIn(home: string): string[] {
  return [...pathsIn(home), ...pathsIn(`${home}/.config`)];
}

/** Tests whether a file is a second name of one of the credentials among the paths. */
export function aliasTestOf(seen: string[]): FileTest {
  const paths = seen
    .filter(mayNameCredential)
    .flatMap((path) => (isCredentialPath(path) ? [path, ...pathsIn(path)] : path));
  const links: { path: string; real: string }[] = [];
  const hardLinkStamps = new Set<string | undefined>();
  for (const path of paths) {
    const [, stats] = attempt(() => statSync(path, { bigint: true }));
    const [, real] = attempt(() => realpathSync.native(path));
    if (!stats || !real) continue;
    if (stats.nlink > 1n && hasCredentialName(path)) hardLinkStamps.add(stampOf(stats));
    if (real !== path) links.push({ path, real });
  }
  return ({ source, version }) =>
    hardLinkStamps.has(version?.stamp) ||
    links.some(
      ({ path, real }) =>
        source.startsWith(real) &&
        (source[real.length] ?? '/') === '/' &&
        hasCredentialName(path + source.slice(real.length)),
    );
}

function pathsIn(dir: string): string[] {
  return (attempt(() => readdirSync(dir))[1] ?? []).map((name) => `${dir}/${name}`);
}
