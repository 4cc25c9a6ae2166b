// What never leaves may have a second name that no rule matches: the target of a link, or a hard link.
import { lstatSync } from 'node:fs';
import { childPath, isWithin, type SnapshotEntry } from '@intertie/core';
import { fixedParent } from '@intertie/protocol';
import { attempt, uniq } from 'es-toolkit';
import { realPathOf } from '../../environments/local-files.ts';
import { aliasTestOf, usualPathsIn } from '../../files/credential-aliases.ts';
import { isCredentialPath, mayNameCredential } from '../../files/credentials.ts';
import { stampOf } from '../../files/file-version.ts';
import type { DiskRules } from '../allow/disk-rules.ts';
import { linksOnWayTo } from '../allow/real-paths.ts';
import { readDirectory } from './home-reader.ts';
import { pause } from './pause.ts';

/** An allowed directory may hold millions of files, so each search looks at the outermost few. */
const MAX_ENTRIES = { credentials: 20_000, exclusion: 200_000 };

type Kind = NonNullable<SnapshotEntry['withheld']>;

/** Why the file may not leave, if it is a second name of something that never does. */
export type SecondNameTest = (path: string, entry: SnapshotEntry, isSoftware: boolean) => Kind | undefined;

export class SecondNames {
  readonly #excludedFiles = new Map<string, Kind>();
  readonly #credentialNames: string[] = [];
  /** Set if some excluded files were not looked at, so that any hard link might name one. */
  #isIncomplete = false;

  private constructor(private readonly rules: DiskRules) {}

  /** Also tells `rules` to withhold what the excluded links lead to. */
  static async find(rules: DiskRules): Promise<SecondNames> {
    const names = new SecondNames(rules);
    await names.#findCredentials();
    await names.#findExcluded();
    return names;
  }

  /** `seen` are further paths by which a credential may be known. */
  testOfFiles(seen: string[]): SecondNameTest {
    const isCredential = aliasTestOf(uniq([...this.#credentialNames, ...seen]));
    return (path, { version, hasOtherNames }, isSoftware) => {
      if (isCredential({ source: path, version: { stamp: version } })) return 'credential';
      // Package managers make hard links of nearly all that they install.
      const isDoubtful = hasOtherNames && this.#isIncomplete && !isSoftware;
      return this.#excludedFiles.get(version) ?? (isDoubtful ? 'may-be-excluded' : undefined);
    };
  }

  async #findCredentials(): Promise<void> {
    const { homeDir, allowed } = this.rules.rules;
    this.#credentialNames.push(...usualPathsIn(homeDir));
    const tops = allowed.map(({ path }) => path);
    await walk(tops, MAX_ENTRIES.credentials, (path) => {
      if (mayNameCredential(path)) this.#credentialNames.push(path);
      if (isCredentialPath(path)) this.#follow(path, 'credential');
      return !/\/(\.git|pkgs|lib\/python\d[^/]*|node_modules)$/.test(path);
    });
  }

  async #findExcluded(): Promise<void> {
    const { allowed, exported } = this.rules.rules;
    const places = [...allowed.map(({ path }) => path), ...exported];
    for (const { kind, top, glob, matches } of this.rules.exclusions) {
      const note = (path: string): boolean => {
        if (matches(path)) this.#noteExcluded(path, kind);
        return true;
      };
      const fixed = fixedParent(`${glob}/`);
      const start = fixed === '' ? top : childPath(top, fixed);
      const tops = start === '/' ? places : [start];
      note(start);
      if (!(await walk(tops, MAX_ENTRIES.exclusion, note))) this.#isIncomplete = true;
    }
  }

  #noteExcluded(path: string, kind: Kind): void {
    const [, stats] = attempt(() => lstatSync(path, { bigint: true }));
    if (stats?.isFile() && stats.nlink > 1n) this.#excludedFiles.set(stampOf(stats), kind);
    const real = this.#follow(path, kind);
    // A link to a directory above itself would keep everything back.
    if (real && !isWithin(real, path) && !this.rules.whyNotSent(real)) this.rules.withhold(real, kind);
  }

  /** Returns the real path, and fixes the links on the way to it. */
  #follow(path: string, kind: Kind): string | undefined {
    const real = realPathOf(path);
    if (real !== path) for (const link of linksOnWayTo(path)) this.rules.fixedLinks.set(link, kind);
    return real;
  }
}

/** Visits the outermost entries first, and enters a directory if `visit` says so. Returns whether it saw them all. */
async function walk(tops: string[], maxEntries: number, visit: (path: string) => boolean): Promise<boolean> {
  const queue = [...tops];
  let left = maxEntries;
  for (const dir of queue) {
    for (const entry of attempt(() => readDirectory(dir, left))[1] ?? []) {
      const path = childPath(dir, entry.name);
      if (visit(path) && entry.isDirectory()) queue.push(path);
      if (--left === 0) return false;
      await pause();
    }
  }
  return true;
}
