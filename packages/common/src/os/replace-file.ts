import { rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { flush } from './disk.ts';

/** Replaces a file atomically. With `flush` the change also survives a power cut. */
export async function replaceFile(
  path: string,
  content: string | Uint8Array,
  options: { flush?: boolean } = {},
): Promise<void> {
  await writeFile(`${path}.new`, content, options);
  await rename(`${path}.new`, path);
  if (options.flush) await flush(dirname(path));
}
