// Reads the files of one tree of a snapshot, when the gateway turns out not to have that tree.
import { closeSync, fstatSync, lstatSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Listing, SnapshotEntry } from '@intertie/core';
import { type Blob, type ManifestEntry, TREE_ROOT } from '@intertie/protocol';
import { attempt, attemptAsync } from 'es-toolkit';
import { holdsPrivateKey, mayBeKeyFile } from '../../files/credentials.ts';

import { stampOf } from '../../files/file-version.ts';
import { type Chunks, hashOf } from '../../files/hash.ts';
import type { BlobReader } from '../../files/upload.ts';
import type { TreeContent } from '../../trees/tree-source.ts';
import type { HomeReader } from './home-reader.ts';
import { KnownHashes } from './known-hashes.ts';
import { pause } from './pause.ts';
import { openFile } from './pinned.ts';

/** Buffers are freed only when the heap is collected, which small ones bring about sooner. */
const READ_BYTES = { toSend: 2 ** 14, toHash: 2 ** 18 };
const BUFFERED_BYTES = 2 ** 19;

type Timing = Pick<HomeReader, 'settlesAtMs' | 'unversioned'>;

export async function readTree(top: string, listing: Listing, timing: Timing): Promise<TreeContent> {
  // A timer may fire a little early.
  while (performance.now() < timing.settlesAtMs) await sleep(timing.settlesAtMs - performance.now());
  const hashes = new KnownHashes(top);
  const entries: ManifestEntry[] = [];
  const firstNames = new Map<string, ManifestEntry>();
  let hasChanged = false;
  for (const [path, entry] of listing) {
    const isSent = entry.type === 'file' && entry.isComplete;
    const content = isSent
      ? await contentOf(path, entry, timing.unversioned.has(path) ? undefined : hashes)
      : undefined;
    const shown = manifestEntryOf([TREE_ROOT, path.slice(top.length)].join(''), entry, content);
    entries.push(shown);
    hasChanged ||= isSent && !content;
    if (content && entry.hasOtherNames) {
      const first = firstNames.get(entry.version);
      // Some file systems give one inode number to different files.
      if (first?.content?.hash === content.hash) shown.hardLink = first.path;
      else firstNames.set(entry.version, shown);
    }
    await pause();
  }
  hashes.index.save();
  return contentFrom(top, entries, hasChanged);
}

function manifestEntryOf(path: string, entry: SnapshotEntry, content: Blob | undefined): ManifestEntry {
  const { type, mode, mtimeUs, bytes, link, isComplete } = entry;
  if (type === 'link') return { path, executable: false, mtimeUs, link };
  if (type === 'directory')
    return { path, executable: false, mode, mtimeUs, unlisted: !isComplete || undefined };
  const executable = (mode & 0o100) !== 0;
  return content
    ? { path, executable, mode, mtimeUs, content }
    : { path, executable, mode, mtimeUs, unsentBytes: bytes };
}

/** This is a function of its own, so that the result keeps no index in memory. */
function contentFrom(top: string, entries: ManifestEntry[], hasChanged: boolean): TreeContent {
  return {
    entries,
    hasChanged,
    bufferedBytes: BUFFERED_BYTES,
    forgetHashes: () => new KnownHashes(top).index.discard(),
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
  hashes: KnownHashes | undefined,
): Promise<Blob | undefined> {
  const hash = hashes?.get(path, version);
  if (hash) return { hash, bytes };
  const [error, content] = await attemptAsync(() => hashOf(chunksOf(path, 0, bytes, version)));
  if (content) hashes?.set(path, version, content.hash);
  else if (attempt(() => stampOf(lstatSync(path, { bigint: true })))[1] === version) throw error;
  return content ?? undefined;
}

/**
 * Throws if the file ends too soon. With `version` it is read for its hash: it must have that version, and each chunk
 * overwrites the last.
 */
async function* chunksOf(
  path: string,
  start: number,
  end: number,
  version?: string,
): AsyncGenerator<Uint8Array> {
  const descriptor = openFile(path);
  const changed = (): Error => new Error(`${path} changed while it was being read.`);
  const newBuffer = (): Buffer =>
    Buffer.allocUnsafe(Math.min(version ? READ_BYTES.toHash : READ_BYTES.toSend, end - start));
  const reused = version ? newBuffer() : undefined;
  try {
    for (let at = start; at < end; ) {
      const buffer = reused ?? newBuffer();
      const chunk = buffer.subarray(
        0,
        readSync(descriptor, buffer, 0, Math.min(buffer.length, end - at), at),
      );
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
