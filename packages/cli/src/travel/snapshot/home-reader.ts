import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  type BigIntStats,
  constants,
  type Dirent,
  lstatSync,
  opendirSync,
  readlinkSync,
} from 'node:fs';
import { errorCode, microsecondsOf } from '@intertie/common';
import { childPath, type Entries, isWithin, type SnapshotEntry, splitPath } from '@intertie/core';
import { LIMITS } from '@intertie/protocol';
import { attempt, attemptAsync } from 'es-toolkit';
import { holdsSecret, mayNameCredential } from '../../files/credentials.ts';
import { revalidated, stampOf, versionOf } from '../../files/file-version.ts';
import type { DiskRules } from '../allow/disk-rules.ts';
import { pause } from './pause.ts';
import { headOf, inDirectory } from './pinned.ts';

const OWN_UID = process.getuid?.();
const MAX_STARTUP_FILE_BYTES = 2 ** 20;

export interface ListedDirectory {
  entries: Entries;
  /** Why `entries` lacks some of its names. */
  withheld?: SnapshotEntry['withheld'];
}

/** Describes what lies at real paths. No file or directory is complete in its answers, since it sends nothing. */
export class HomeReader {
  /** The paths that it met and by which a credential may be known. */
  readonly credentialNames: string[] = [];
  /** The files whose versions may not show a change. */
  readonly unversioned = new Set<string>();
  /** By this `performance.now()`, any further write gives a file another version. */
  settlesAtMs = 0;

  constructor(readonly rules: DiskRules) {}

  /** Whether every change to the files that were met in the tree will show in their versions. */
  isVersioned(top: string): boolean {
    return ![...this.unversioned].some((path) => isWithin(top, path));
  }

  /** Undefined if there is nothing that a copy could be shown. */
  async entryAt(path: string): Promise<SnapshotEntry | undefined> {
    const [dir, name] = splitPath(path);
    const [, entry] = await attemptAsync(() =>
      inDirectory(dir, (pinned) => this.#describe(path, pinned + name)),
    );
    return entry ?? undefined;
  }

  async list(dir: string, maxEntries: number): Promise<ListedDirectory> {
    const [, listed] = await attemptAsync(() =>
      inDirectory(dir, (pinned) => this.#list(dir, pinned, maxEntries)),
    );
    return listed ?? { entries: new Map(), withheld: 'unreadable' };
  }

  async #list(dir: string, pinned: string, maxEntries: number): Promise<ListedDirectory> {
    const found = readDirectory(pinned, maxEntries + 1);
    if (found.length > maxEntries) return { entries: new Map(), withheld: 'too-many-entries' };
    const listed: ListedDirectory = { entries: new Map() };
    for (const { name } of found) {
      const path = childPath(dir, name);
      if (this.rules.isOwn(path)) continue;
      try {
        const entry = this.#describe(path, pinned + name);
        if (entry) listed.entries.set(name, entry);
        else listed.withheld = 'odd-entry';
      } catch (error) {
        // A file that is missing has been removed since its directory was read.
        if (errorCode(error) !== 'ENOENT') throw error;
      }
      await pause();
    }
    return listed;
  }

  #describe(path: string, pinned: string): SnapshotEntry | undefined {
    // Node puts this character in the place of bytes that are not UTF-8.
    if (path.includes('\uFFFD') || Buffer.byteLength(path) > LIMITS.pathBytes - 'root'.length)
      return undefined;
    if (mayNameCredential(path)) this.credentialNames.push(path);
    const stats = lstatSync(pinned, { bigint: true });
    if (stats.isFile()) return stats.size > LIMITS.fileSetBytes ? undefined : this.#file(path, pinned, stats);
    if (stats.isDirectory())
      return { ...entryOf('directory', stats), withheld: this.#whyWithheld(path, stats) };
    const target = stats.isSymbolicLink() && readlinkSync(pinned, 'buffer');
    if (!target || !isUtf8(target) || target.length > LIMITS.pathBytes) return undefined;
    const withheld = this.rules.fixedLinks.get(path);
    return { ...entryOf('link', stats), link: target.toString(), isComplete: true, withheld };
  }

  #file(path: string, pinned: string, cached: BigIntStats): SnapshotEntry {
    const isOwnAndReadable = Number(cached.uid) === OWN_UID && (cached.mode & 0o400n) !== 0n;
    const isReadable = isOwnAndReadable || !attempt(() => accessSync(pinned, constants.R_OK))[0];
    let withheld = isReadable ? this.#whyWithheld(path, cached) : 'unreadable';
    const stats = withheld ? cached : revalidated(pinned, cached);
    if (!withheld && this.#isStartupFile(path) && mayHoldSecret(path, Number(stats.size)))
      withheld = 'credential';
    const version = versionOf(pinned, stats);
    if (!version) this.unversioned.add(path);
    this.settlesAtMs = Math.max(this.settlesAtMs, version?.settlesAtMs ?? 0);
    return { ...entryOf('file', stats), withheld, hasOtherNames: stats.nlink > 1n || undefined };
  }

  #whyWithheld(path: string, { mode }: BigIntStats): SnapshotEntry['withheld'] {
    const isPrivate = isWithin('/etc', path) && (mode & 0o004n) === 0n;
    return isPrivate ? 'not-public' : this.rules.whyNotSent(path)?.kind;
  }

  /** Any of these may set a token, whatever it is called. */
  #isStartupFile(path: string): boolean {
    const { homeDir, allowed } = this.rules.rules;
    if (isWithin('/etc', path) || (path.startsWith(`${homeDir}/.`) && splitPath(path)[0] === homeDir))
      return true;
    return allowed.some((each) => each.path === path) && /\/\.[^/]+$|sh$/.test(path);
  }
}

function entryOf(type: SnapshotEntry['type'], stats: BigIntStats): SnapshotEntry {
  const [mode, bytes] = [Number(stats.mode) & 0o777, Number(stats.size)];
  return {
    type,
    mode,
    bytes,
    mtimeUs: microsecondsOf(stats.mtimeNs),
    version: stampOf(stats),
    isComplete: false,
  };
}

function mayHoldSecret(path: string, bytes: number): boolean {
  const content = bytes <= MAX_STARTUP_FILE_BYTES && headOf(path, bytes);
  return !content || holdsSecret(content.toString('latin1'));
}

/** Stops after `max` entries, since a directory may hold millions. */
export function readDirectory(path: string, max: number): Dirent[] {
  const [directory, found] = [opendirSync(path, { bufferSize: 256 }), [] as Dirent[]];
  try {
    for (let next = directory.readSync(); next && found.length < max; next = directory.readSync())
      found.push(next);
    return found;
  } finally {
    directory.closeSync();
  }
}
