import { readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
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
      : readBlocks(path, offset, Math.min(size, end));
  yield* pipe(blocks, splitIntoChunks);
}

/** Reads at most one chunk of a file that may still grow. A missing file reads as empty. */
export async function readChunkAt(path: string, offset: number): Promise<Uint8Array> {
  const chunks = readChunks(path, offset, offset + LIMITS.chunkBytes);
  const first = await chunks.next().catch(ifMissing);
  await chunks.return(undefined);
  return first?.value ?? new Uint8Array();
}

/** `createReadStream` would read ahead, and blocks that wait that long are freed only by a full garbage collection. */
async function* readBlocks(path: string, offset: number, end: number): AsyncGenerator<Buffer> {
  const file = await open(path);
  try {
    for (let position = offset; position < end; ) {
      const buffer = Buffer.allocUnsafe(Math.min(READ_BYTES, end - position));
      const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

async function* splitIntoChunks(blocks: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Uint8Array> {
  for await (const block of blocks) {
    for (let at = 0; at < block.length; at += LIMITS.chunkBytes)
      yield block.subarray(at, at + LIMITS.chunkBytes);
    paceGarbageCollection(block.length);
  }
}
