import { readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { ifMissing, SMALL_FILE_BYTES } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { noteSpent } from './spent-chunks.ts';

/** Each read costs a trip to another thread, so one serves several chunks. */
const READ_BYTES = 4 * LIMITS.chunkBytes;

/** Reads up to the size that the file had when it was opened. */
export async function* readChunks(
  path: string,
  offset = 0,
  readBytes = READ_BYTES,
): AsyncGenerator<Uint8Array> {
  const { size: sizeBefore } = statSync(path);
  if (sizeBefore <= SMALL_FILE_BYTES) {
    const rest = readFileSync(path).subarray(offset, sizeBefore);
    if (rest.length > 0) yield rest;
    return;
  }
  const file = await open(path);
  try {
    const { size } = await file.stat();
    for (let position = offset; position < size; ) {
      const buffer = Buffer.allocUnsafe(Math.min(readBytes, size - position));
      const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      for (let at = 0; at < bytesRead; at += LIMITS.chunkBytes)
        yield buffer.subarray(at, Math.min(at + LIMITS.chunkBytes, bytesRead));
      noteSpent(bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** At most one chunk of a file that is growing, and may not be there yet or any more. */
export async function readPiece(path: string, offset: number): Promise<Uint8Array> {
  const chunks = readChunks(path, offset, LIMITS.chunkBytes);
  const first = await chunks.next().catch(ifMissing);
  await chunks.return(undefined);
  return first?.value ?? new Uint8Array();
}
