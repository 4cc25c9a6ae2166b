// The two ends of a transfer, as this package sees them. The daemon's network connects one to the other.
import type { AttemptKey, FileRefs } from '@intertie/core';
import type { AttemptId, Blob, SiteId } from '@intertie/protocol';
import type { BlobStore } from '../blobs/blob-store.ts';

/** A blob to download, and how many of its bytes are here already. */
export interface Want {
  blob: Blob;
  offset: number;
}

/** The attempt whose files are asked for. A gateway and its workers identify it by `key`. */
export interface AttemptRef {
  attempt: AttemptId;
  key?: AttemptKey;
}

export type TaskStream = 'stdin' | 'stdout' | 'stderr';

/** The next bytes of a task's stdin or log, which may still be growing. */
export interface TailChunk {
  data: Uint8Array;
  /** No more bytes will follow. */
  closed?: boolean;
}

/** Downloads from other machines. Its methods may throw a `RefusedError` or a `StalledError`. */
export interface FileSource {
  /** Calls `receive` for each want in turn. */
  get(
    peer: SiteId,
    attempt: AttemptRef,
    wants: Want[],
    receive: (want: Want, chunks: AsyncIterable<Uint8Array>) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void>;
  tail(peer: SiteId, attempt: AttemptRef, stream: TaskStream, offset: number): Promise<TailChunk>;
}

/** This interface says what another machine may read from this one, because of its part in an attempt. */
export interface ReadableFiles {
  readable(peer: SiteId, attempt: AttemptRef): { blobStore: BlobStore; fileRefs: FileRefs }[];
  /** Returns undefined if the peer may not read that stream. */
  tail(peer: SiteId, attempt: AttemptRef, stream: TaskStream, offset: number): Promise<TailChunk> | undefined;
}

/** The peer will not give these files. */
export class RefusedError extends Error {
  override name = 'RefusedError';
}

/** The peer stopped sending or reading in the middle of an exchange. */
export class StalledError extends Error {
  override name = 'StalledError';
  override message = 'the peer stalled';
}
