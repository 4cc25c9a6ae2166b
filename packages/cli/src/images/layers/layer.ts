import { UserError } from '@intertie/common';
import { type Blob, LIMITS } from '@intertie/protocol';
import { hashOf } from '../../files/hash.ts';
import type { Stream } from '../io/byte-reader.ts';

/** One step that a layer takes. Its `path` is as the layer spells it, and so may hold anything. */
export type Change<Content = Blob> = { path: string; mode: number; mtimeUs: number } & (
  | { kind: 'file'; content: Content }
  | { kind: 'symlink' | 'hard-link'; target: string }
  | { kind: 'directory' }
  /** A device, FIFO or socket. It replaces what was at its path, but does not travel. */
  | { kind: 'special' }
  /** Removes what lower layers have at the path. */
  | { kind: 'whiteout' }
  /** Removes what lower layers have in the directory at the path. */
  | { kind: 'opaque' }
);

export type StreamedChange = Change<{ bytes: number; chunks: Stream }>;

/** A tar file of an OCI image, or the one file system of a .sif. */
export interface Layer {
  /** Layers with the same key have the same changes. */
  cacheKey: string;
  /** Reads the layer from its start. A file's chunks may be left unread. */
  changes(): AsyncIterable<StreamedChange>;
}

export function invalidEntry(path: string, problem: string): UserError {
  return new UserError(
    `${JSON.stringify(path.slice(0, 200))} in the image ${problem}. Build the image again without it.`,
  );
}

export function tooLarge(what: string): UserError {
  return new UserError(
    `The image has ${what}, which is past the limit. Build it with less in it, and send its data with --carry.`,
  );
}

export function tooManyFiles(): UserError {
  return tooLarge(`over ${LIMITS.filesPerTree.toLocaleString('en-US')} files`);
}

export function tooManyNames(): UserError {
  return tooLarge('too many long file names');
}

/** Reads the whole layer and hashes its files. */
export async function listChanges(layer: Layer): Promise<Change[]> {
  const changes: Change[] = [];
  let nameBytes = 0;
  for await (const change of layer.changes()) {
    nameBytes += change.path.length + ('target' in change ? change.target.length : 0);
    if (nameBytes > LIMITS.manifestBytes) throw tooManyNames();
    if (changes.length === LIMITS.filesPerTree) throw tooManyFiles();
    changes.push(
      change.kind === 'file' ? { ...change, content: await hashOf(change.content.chunks) } : change,
    );
  }
  return changes;
}
