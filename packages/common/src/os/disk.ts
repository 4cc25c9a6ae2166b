import { execFile } from 'node:child_process';
import { closeSync, fsync, openSync, statSync } from 'node:fs';
import { constants, opendir, rm } from 'node:fs/promises';
import { promisify } from 'node:util';

/** A stored blob is named by its hash, which has this length. The first release also kept names with a suffix. */
export const HASH_CHARS = 64;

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

/** Lists in small batches, so that millions of names do not stall the daemon. A missing directory is empty. */
export async function* namesIn(dir: string): AsyncGenerator<string> {
  for await (const { name } of (await opendir(dir, { bufferSize: 256 }).catch(ifMissing)) ?? []) yield name;
}

/** Up to this size a synchronous file operation is several times cheaper than one on the thread pool. */
export const SMALL_FILE_BYTES = 2 ** 16;

/** For `copyFile`: a reflink where the file system has them, and otherwise a copy or, with `mustClone`, an error. */
export function cloneMode(mustClone: boolean): number {
  return mustClone ? constants.COPYFILE_FICLONE_FORCE : constants.COPYFILE_FICLONE;
}

/** Makes a file's bytes, or a directory's names, survive a power cut. */
export async function flush(path: string): Promise<void> {
  const file = openSync(path, 'r');
  await promisify(fsync)(file).finally(() => closeSync(file));
}

export async function removeTree(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(() => removeTrees([path]));
}

/** Runs `rm`, because a task can leave directories that are unreadable, or nested deeper than a path can name. */
export async function removeTrees(paths: string[]): Promise<void> {
  const script = 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX -- "$@" 2>/dev/null; rm -rf -- "$@"; }';
  await promisify(execFile)('sh', ['-c', script, 'sh', ...paths]);
}
