import { execFile } from 'node:child_process';
import { closeSync, fsync, openSync, statSync } from 'node:fs';
import { constants, opendir, rm } from 'node:fs/promises';
import { promisify } from 'node:util';

/** A blob's file name is its SHA-256 in hex, which has this length. The first release also added suffixes. */
export const HASH_CHARS = 64;

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Pass this to `.catch` to turn a missing file into undefined. Any other error is thrown again. */
export function ifMissing(error: unknown): undefined {
  if (errorCode(error) === 'ENOENT') return undefined;
  throw error;
}

export async function sizeOf(path: string): Promise<number | undefined> {
  return statSync(path, { throwIfNoEntry: false })?.size;
}

/** Lists in small batches, so that millions of names do not stall the daemon. A missing directory is empty. */
export async function* namesIn(dir: string): AsyncGenerator<string> {
  for await (const { name } of (await opendir(dir, { bufferSize: 256 }).catch(ifMissing)) ?? []) yield name;
}

/** Up to this size a synchronous file operation is several times cheaper than one on the thread pool. */
export const SMALL_FILE_BYTES = 2 ** 16;

/** Returns the `copyFile` flag for a reflink. Without reflinks the file is copied or, with `mustClone`, the call fails. */
export function cloneMode(mustClone: boolean): number {
  return mustClone ? constants.COPYFILE_FICLONE_FORCE : constants.COPYFILE_FICLONE;
}

/** Makes a file's bytes, or a directory's names, survive a power cut. */
export async function flush(path: string): Promise<void> {
  const file = openSync(path, 'r');
  await promisify(fsync)(file).finally(() => closeSync(file));
}

/** Makes everything on the file system that holds `path` survive a power cut. For many files this is far the cheapest way. */
export async function flushFileSystem(path: string): Promise<void> {
  await promisify(execFile)('sync', ['-f', '--', path]);
}

export async function removeTree(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(() => removeTrees([path]));
}

/** Runs `rm`, because a task can leave directories that are unreadable, or nested deeper than a path can name. */
export async function removeTrees(paths: string[]): Promise<void> {
  // Only directories are opened up, since a file may be a hard link whose mode others rely on.
  const openUp = 'PATH=/usr/bin:/bin find "$@" -type d ! -perm -700 -execdir chmod u+rwx {} \\;';
  const script = `rm -rf -- "$@" 2>/dev/null || { ${openUp} 2>/dev/null; rm -rf -- "$@"; }`;
  await promisify(execFile)('sh', ['-c', script, 'sh', ...paths]);
}
