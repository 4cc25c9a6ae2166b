// What has to be learnt from the contents of a tree's files before it is sent.
import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { combinedAbi, type Listing } from '@intertie/core';
import { attempt } from 'es-toolkit';
import { holdsPrivateKey, mayBeKeyFile } from '../../files/credentials.ts';

import { CacheRecord } from '../../files/user-cache.ts';
import { readElf } from '../../programs/elf.ts';
import { mayBeProgram } from '../../programs/program-needs.ts';
import { KnownHashes } from './known-hashes.ts';
import { pause } from './pause.ts';
import { headOf } from './pinned.ts';

export interface Inspection {
  /** The files that hold a private key. */
  keys: string[];
  /** The files that could not be searched for one. */
  unread: string[];
  /** The highest level that its programs declare. */
  cpuLevel?: string;
  /** Where its programs look for their loader and their libraries. */
  libraryPaths: string[];
}

export function digestOf(listing: Listing): string {
  const hash = createHash('sha256');
  for (const line of listing.lines()) hash.update(line);
  return hash.digest('hex');
}

/** Software seldom changes, so what was found in it is remembered. */
export async function inspectSoftware(
  top: string,
  listing: Listing,
  isVersioned: boolean,
): Promise<Inspection> {
  const record = isVersioned ? new CacheRecord<Inspection>(`inspection 1 ${digestOf(listing)}`) : undefined;
  const known = record?.read();
  if (known) return known;
  const inspection = await inspect(top, listing);
  if (inspection.unread.length === 0) record?.write(inspection);
  return inspection;
}

export async function inspect(top: string, listing: Listing): Promise<Inspection> {
  // A private key is never added to these.
  const hashes = new KnownHashes(top);
  const inspection: Inspection = { keys: [], unread: [], libraryPaths: [] };
  const libraryPaths = new Set<string>();
  for (const [path, { type, isComplete, bytes, mode, version }] of listing) {
    if (type !== 'file' || !isComplete) continue;
    if (mayBeKeyFile(path, bytes) && !hashes.get(path, version)) {
      const content = headOf(path, bytes);
      if (!content) inspection.unread.push(path);
      else if (holdsPrivateKey(content)) inspection.keys.push(path);
    }
    if (mayBeProgram({ source: path, executable: (mode & 0o100) !== 0 })) {
      const { cpuLevel, paths } = needsOfProgram(path);
      inspection.cpuLevel = combinedAbi({ cpuLevel }, { cpuLevel: inspection.cpuLevel }).cpuLevel;
      for (const each of paths) libraryPaths.add(each);
    }
    await pause();
  }
  return { ...inspection, libraryPaths: [...libraryPaths] };
}

export function needsOfProgram(path: string): { cpuLevel?: string; paths: string[] } {
  const [, elf] = attempt(() => readElf(path));
  if (elf?.arch !== process.arch) return { paths: [] };
  const named = [elf.loader ?? '', ...elf.libraries, ...elf.runPaths];
  const paths = named.map((each) => each.replace(/^\$(ORIGIN|\{ORIGIN\})/, () => dirname(path)));
  return { cpuLevel: elf.cpuLevel, paths: paths.filter((each) => each.startsWith('/')) };
}
