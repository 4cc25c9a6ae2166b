// Writes outputs beneath the user's directory, and never through a link that leads out of it.

import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { lstat, mkdir, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '@intertie/api';
import type { PlannedFile } from './download-plan.ts';
import { isInside } from './gather.ts';
import { chunksOf, hashOf } from './hash.ts';

export async function makeDirectory(root: string, path: string): Promise<void> {
  const target = join(root, path);
  if (!(await lstat(target).catch(() => undefined))) await mkdir(target, { recursive: true });
  const real = await realpath(target).catch(() => undefined);
  if (real === undefined || !isInside(root, real)) {
    throw new UserError(
      `${target} is a link that leads out of ${root}, and nothing is written through it. Choose another --to.`,
    );
  }
  if (!(await stat(real)).isDirectory())
    throw new UserError(
      `${target} is a file, and the outputs need a directory there. Move it, or choose another --to.`,
    );
}

export async function isThere(path: string, { content, executable }: PlannedFile): Promise<boolean> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory())
    throw new UserError(
      `${path} is a directory, and an output has that name. Move it, or choose another --to.`,
    );
  if (!stats?.isFile() || stats.size !== content.bytes || ((stats.mode & 0o100) !== 0) !== executable)
    return false;
  return (await hashOf(chunksOf(path))).hash === content.hash;
}

/** The file stands under its name only once it is whole and checked. A link there is replaced, not followed. */
export async function save(
  path: string,
  { content, executable }: PlannedFile,
  chunks: AsyncIterable<Uint8Array>,
): Promise<void> {
  // Named after its target, so that the next fetch clears what an interrupted one left.
  const partial = join(
    dirname(path),
    `.intertie-${createHash('sha256').update(path).digest('hex').slice(0, 16)}`,
  );
  if (lstatSync(partial, { throwIfNoEntry: false })) rmSync(partial);
  const file = openSync(partial, 'wx', executable ? 0o777 : 0o666);
  async function* written(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      writeFileSync(file, chunk);
      yield chunk;
    }
  }
  try {
    const { hash } = await hashOf(written()).finally(() => closeSync(file));
    if (hash !== content.hash)
      throw new UserError(`${path} arrived damaged, and was not written. Fetch again.`);
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}
