import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import type { Blob } from '@intertie/protocol';

const READ_BYTES = 256 * 1024;

export const FILES_AT_ONCE = 8;

export type Chunks = AsyncIterable<Uint8Array> | Uint8Array[];

export function chunksOf(source: string | Uint8Array, start = 0): Chunks {
  if (typeof source !== 'string') return [source.subarray(start)];
  // A stream costs more to set up than a small file does to read.
  return statSync(source).size <= READ_BYTES
    ? [readFileSync(source).subarray(start)]
    : createReadStream(source, { start, highWaterMark: READ_BYTES });
}

export async function hashOf(chunks: Chunks): Promise<Blob> {
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return { hash: hash.digest('hex'), bytes };
}

/** `buffer` of node:stream/consumers goes through a `Blob`, which is slow for thousands of small files. */
export async function concat(chunks: Chunks): Promise<Buffer> {
  const all: Uint8Array[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}
