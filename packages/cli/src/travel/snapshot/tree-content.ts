// Reads the files of one tree of a snapshot, when the gateway turns out not to have that tree.
import { closeSync, fstatSync, lstatSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Listing, SnapshotEntry } from '@intertie/core';
import { type Blob, type ManifestEntry, TREE_ROOT } from '@intertie/protocol';
import { attempt, attemptAsync } from 'es-toolkit';
import { holdsPrivateKey, mayBeKeyFile } from '../../files/credentials.ts';
import { FileIndex } from '../../files/file-index.ts';
import { stampOf } from '../../files/file-version.ts';
import { type Chunks, hashOf } from '../../files/hash.ts';
import type { BlobReader } from '../../files/upload.ts';
import type { TreeContent } from '../../trees/tree-source.ts';
import type { HomeReader } from './home-reader.ts';
import { pause } from './pause.ts';
import { openFile } from './pinned.ts';

const READ_BYTES = 256 * 1024;

type Timing = Pick<HomeReader, 'settlesAtMs' | 'unversioned'>;

export async function readTree(top: string, listing: Listing, timing: Timing): Promise<TreeContent> {
  // A timer may fire a little early.
  while (performance.now() < timing.settlesAtMs) await sleep(timing.settlesAtMs - performance.now());
  const index = new FileIndex(top);
  const entries: ManifestEntry[] = [];
  const firstNames = new Map<string, ManifestEntry>();
  let hasChanged = false;
  for (const [path, entry] of listing) {
    const { type, mode, mtimeUs, bytes, link, isComplete, version } = entry;
    const shown: ManifestEntry = {
      path: TREE_ROOT + path.slice(top.length),
      executable: false,
      mode,
      mtimeUs,
    };
    entries.push(shown);
    if (type === 'link') Object.assign(shown, { link, mode: undefined });
    else if (type === 'directory') shown.unlisted = !isComplete || undefined;
    else {
      shown.executable = (mode & 0o100) !== 0;
      if (isComplete)
        shown.content = await contentOf(path, entry, timing.unversioned.has(path) ? undefined : index);
      if (!shown.content) shown.unsentBytes = bytes;
      hasChanged ||= isComplete && !shown.content;
      if (!entry.hasOtherNames || !shown.content) continue;
      const first = firstNames.get(version);
      if (first?.content?.hash === shown.content.hash) shown.hardLink = first.path;
      else firstNames.set(version, shown);
    }
    await pause();
  }
  index.save();
  return {
    entries,
    hasChanged,
    forgetHashes: () => new FileIndex(top).discard(),
    async *readBlobs(wanted: ReadonlySet<string>): ReturnType<BlobReader> {
      for (const { path, content } of entries) {
        if (!content || !wanted.has(content.hash)) continue;
        // The gateway checks the hash, so a file that has only grown since is still good.
        const chunksFrom = (offset: number): Chunks =>
          chunksOf(top + path.slice(TREE_ROOT.length), offset, content.bytes);
        yield { hash: content.hash, chunks: chunksFrom(0), chunksFrom };
      }
    },
  };
}

/**
 * Undefined for a file that has changed since it was listed, as the log of a running job does. The copy is shown it as
 * unsent, and a copy that opens it is dropped, because its version in the snapshot is no longer home's.
 */
async function contentOf(
  path: string,
  { bytes, version }: SnapshotEntry,
  index: FileIndex | undefined,
): Promise<Blob | undefined> {
  const hash = index?.hashOf(path, { stamp: version });
  if (hash) return { hash, bytes };
  const [error, content] = await attemptAsync(() => hashOf(chunksOf(path, 0, bytes, version)));
  if (content) index?.add(path, { stamp: version }, content.hash);
  else if (attempt(() => stampOf(lstatSync(path, { bigint: true })))[1] === version) throw error;
  return content ?? undefined;
}

/** Throws if the file ends too soon, or turns out not to have `version`. */
async function* chunksOf(
  path: string,
  start: number,
  end: number,
  version?: string,
): AsyncGenerator<Uint8Array> {
  const descriptor = openFile(path);
  const changed = (): Error => new Error(`${path} changed while it was being read.`);
  try {
    for (let at = start; at < end; ) {
      const buffer = Buffer.allocUnsafe(Math.min(READ_BYTES, end - at));
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, at));
      if (chunk.length === 0 || (version && mayBeKeyFile(path, end) && holdsPrivateKey(chunk)))
        throw changed();
      at += chunk.length;
      yield chunk;
      await pause();
    }
    if (version && stampOf(fstatSync(descriptor, { bigint: true })) !== version) throw changed();
  } finally {
    closeSync(descriptor);
  }
}
