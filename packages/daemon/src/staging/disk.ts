import { execFile } from 'node:child_process';
import { createHash, type Hash } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  statSync,
  unlinkSync,
} from 'node:fs';
import { open, opendir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LIMITS } from '@intertie/protocol';

/** A shelved file's name is its hash. One that was derived from it adds a suffix. */
export const HASH_CHARS = 64;

const FEW_FILES = 32;

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** For `.catch`: a missing file becomes undefined, and any other error stays one. */
export function ifMissing(error: unknown): undefined {
  if (errorCode(error) === 'ENOENT') return undefined;
  throw error;
}

export async function sizeOf(path: string): Promise<number | undefined> {
  return statSync(path, { throwIfNoEntry: false })?.size;
}

/** A few at a time, so that a directory of millions does not stall the daemon. A missing one is empty. */
export async function* namesIn(dir: string): AsyncGenerator<string> {
  for await (const { name } of (await opendir(dir, { bufferSize: 256 }).catch(ifMissing)) ?? []) yield name;
}

/** A step on a file this small costs several times more on another thread than on this one. */
export const SMALL_FILE_BYTES = 2 ** 16;

/** Reads up to the size that the file had when it was opened. */
export async function* readChunks(path: string, offset = 0): AsyncGenerator<Uint8Array> {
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
      const buffer = Buffer.allocUnsafe(Math.min(LIMITS.chunkBytes, size - position));
      const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** At most one chunk of a file that is growing, and may not be there yet or any more. */
export async function readPiece(path: string, offset: number): Promise<Uint8Array> {
  const chunks = readChunks(path, offset);
  const first = await chunks.next().catch(ifMissing);
  await chunks.return(undefined);
  return first?.value ?? new Uint8Array();
}

/** Left open, so that the caller can add to it. */
export async function hashFile(path: string): Promise<Hash> {
  const hash = createHash('sha256');
  for await (const chunk of readChunks(path)) hash.update(chunk);
  return hash;
}

/** Makes a file's bytes, or a directory's names, survive a power cut. */
export async function flush(path: string): Promise<void> {
  const file = openSync(path, 'r');
  await promisify(fsync)(file).finally(() => closeSync(file));
}

/** A task can leave directories that it made unreadable, or nested deeper than a path can name. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    await promisify(execFile)('sh', ['-c', 'chmod -R u+rwX -- "$1"; rm -rf -- "$1"', 'sh', path]);
  }
}

/** As `removeTree`, for a directory that usually holds a few small files and empty directories. Those go at once. */
export async function removeMostlySmall(path: string): Promise<void> {
  if (!existsSync(path)) return;
  try {
    const entries = readdirSync(path, { withFileTypes: true });
    for (const entry of entries.slice(0, FEW_FILES)) {
      const inner = join(path, entry.name);
      if (entry.isDirectory()) rmdirSync(inner);
      else if (lstatSync(inner).size <= LIMITS.chunkBytes) unlinkSync(inner);
    }
    rmdirSync(path);
  } catch {
    await removeTree(path);
  }
}
