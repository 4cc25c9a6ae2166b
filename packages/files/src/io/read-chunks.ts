import { createReadStream, readFileSync, statSync } from 'node:fs';
import { ifMissing, SMALL_FILE_BYTES } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { pipe } from 'it-pipe';
import { paceGarbageCollection } from './gc-pacing.ts';

/** Each read costs a trip to another thread, so one read serves several chunks. */
const READ_BYTES = 4 * LIMITS.chunkBytes;

/** Reads from `offset` to `end`, or to the size that the file had at the start, in chunks that fit one message. */
export async function* readChunks(
  path: string,
  offset = 0,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<Uint8Array> {
  const { size } = statSync(path);
  if (offset >= size) return;
  const blocks =
    size <= SMALL_FILE_BYTES
      ? [readFileSync(path).subarray(offset, Math.min(size, end))]
      : createReadStream(path, { start: offset, end: Math.min(size, end) - 1, highWaterMark: READ_BYTES });
  yield* pipe(blocks, splitIntoChunks);
}

/** Reads at most one chunk of a file that may still grow. A missing file reads as empty. */
export async function readChunkAt(path: string, offset: number): Promise<Uint8Array> {
  const chunks = readChunks(path, offset, offset + LIMITS.chunkBytes);
  const first = await chunks.next().catch(ifMissing);
  await chunks.return(undefined);
  return first?.value ?? new Uint8Array();
}

async function* splitIntoChunks(blocks: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Uint8Array> {
  for await (const block of blocks) {
    for (let at = 0; at < block.length; at += LIMITS.chunkBytes)
      yield block.subarray(at, at + LIMITS.chunkBytes);
    paceGarbageCollection(block.length);
  }
}
