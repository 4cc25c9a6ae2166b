import { createHash } from 'node:crypto';
import { closeSync, openSync, statSync } from 'node:fs';
import { pipe } from 'it-pipe';
import { hashThread } from './hash-thread.ts';
import { readChunks } from './read-chunks.ts';
import type { Chunks } from './write-chunks.ts';

/** Smaller files are hashed on the main thread, because starting the hashing thread would take longer. */
export const THREAD_FROM_BYTES = 2 ** 24;
/** Files take turns on the thread in slices of this size, so that a huge file delays no other. */
const SLICE_BYTES = 2 ** 22;

/** A file that is open for reading. It holds `offset` bytes so far, and will hold `bytes` in the end. */
interface GrowingFile {
  path: string;
  file: number;
  offset: number;
  bytes: number;
}

export async function hashFile(path: string): Promise<string> {
  const { size } = statSync(path);
  if (size < THREAD_FROM_BYTES) return pipe(readChunks(path), sha256);
  const file = openSync(path, 'r');
  return hashOnThread(file, size, []).finally(() => closeSync(file));
}

/** The last stage of a pipeline that appends to a file. It resolves to the SHA-256 of the whole file. */
export function hashWritten(growing: GrowingFile): (appended: Chunks) => Promise<string> {
  const { path, file, offset, bytes } = growing;
  async function* afterExistingBytes(appended: Chunks): AsyncGenerator<Uint8Array> {
    if (offset > 0) yield* readChunks(path);
    yield* appended;
  }
  return (appended) =>
    bytes < THREAD_FROM_BYTES
      ? pipe(appended, afterExistingBytes, sha256)
      : hashOnThread(file, offset, appended);
}

async function sha256(chunks: Chunks): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

/** The thread reads the file itself, behind the writer, so that the writer never waits for the hash. */
async function hashOnThread(file: number, offset: number, appended: Chunks): Promise<string> {
  let [hashedBytes, readableBytes, hasFailed] = [0, offset, false];
  let hashing: Promise<unknown> = Promise.resolve();
  const hashUpTo = async (to: number, isLast = false): Promise<string | undefined> => {
    const from = hashedBytes;
    hashedBytes = to;
    return hashThread.add({ file, from, to, isLast });
  };
  const hashWholeSlices = async (): Promise<void> => {
    while (!hasFailed && hashedBytes + SLICE_BYTES <= readableBytes)
      await hashUpTo(hashedBytes + SLICE_BYTES);
  };
  try {
    for await (const { length } of appended) {
      readableBytes += length;
      hashing = hashing.then(hashWholeSlices);
      hashing.catch(() => undefined);
    }
  } catch (error) {
    hasFailed = true;
    // An empty last slice makes the thread forget this file, whose descriptor will be reused.
    await hashing.then(() => hashUpTo(hashedBytes, true)).catch(() => undefined);
    throw error;
  }
  await hashing.then(hashWholeSlices);
  return (await hashUpTo(readableBytes, true)) as string;
}
