// The stages of a pipeline that writes a file: `pipe(chunks, inBlocks(bytes), appendTo(file, durable), ...)`.
import { fdatasync, fsync, writeFile, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { SMALL_FILE_BYTES } from '@intertie/common';
import { paceGarbageCollection } from './gc-pacing.ts';

const MAX_BLOCK_BYTES = 2 ** 21;
/** Flushing while the file is written leaves little for the final flush to wait for. */
const FLUSH_EVERY_BYTES = 2 ** 25;

const [write, flushData, flushAll] = [promisify(writeFile), promisify(fdatasync), promisify(fsync)];

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
export type Stage = (chunks: Chunks) => AsyncGenerator<Uint8Array>;

/**
 * Copies chunks into two alternating blocks, so a block stays valid only while the next one is filled.
 * Chunks that waited for the disk instead would live so long that only a full garbage collection could free them.
 */
export function inBlocks(expectedBytes: number): Stage {
  const blockBytes = Math.min(Math.max(expectedBytes, 1), MAX_BLOCK_BYTES);
  return async function* (chunks) {
    let [block, spare]: [Buffer, Buffer?] = [Buffer.allocUnsafe(blockBytes)];
    let filledBytes = 0;
    try {
      for await (const chunk of chunks) {
        paceGarbageCollection(chunk.length);
        for (let at = 0; at < chunk.length; ) {
          if (filledBytes === blockBytes) {
            yield block;
            [block, spare, filledBytes] = [spare ?? Buffer.allocUnsafe(blockBytes), block, 0];
          }
          const part = chunk.subarray(at, at + blockBytes - filledBytes);
          block.set(part, filledBytes);
          filledBytes += part.length;
          at += part.length;
        }
      }
    } catch (error) {
      // The bytes that came before an interruption are written too, so that they need not be sent again.
      yield block.subarray(0, filledBytes);
      throw error;
    }
    yield block.subarray(0, filledBytes);
  };
}

/** Writes each block to the open file while the next is produced, and passes it on once it can be read back. */
export function appendTo(file: number, durable: boolean): Stage {
  return async function* (blocks) {
    let writing: Promise<Uint8Array> | undefined;
    let flushing: Promise<void> | undefined;
    let unflushedBytes = 0;
    try {
      for await (const block of blocks) {
        const written = await writing;
        writing = awaitedLater(append(file, block));
        if (written) yield written;
        unflushedBytes += block.length;
        if (unflushedBytes < FLUSH_EVERY_BYTES) continue;
        await flushing;
        [flushing, unflushedBytes] = [awaitedLater(flushData(file)), 0];
      }
      if (writing) yield await writing;
      await flushing;
      if (durable) await flushAll(file);
    } finally {
      // The caller closes the file next, and its descriptor may then be reused.
      await Promise.allSettled([writing, flushing]);
    }
  };
}

async function append(file: number, block: Uint8Array): Promise<Uint8Array> {
  if (block.length <= SMALL_FILE_BYTES) writeFileSync(file, block);
  else await write(file, block);
  return block;
}

/** Keeps Node from reporting a rejection as unhandled before the promise is awaited. */
function awaitedLater<Value>(step: Promise<Value>): Promise<Value> {
  step.catch(() => undefined);
  return step;
}
