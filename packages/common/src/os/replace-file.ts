import { rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { flush } from './disk.ts';

/** Readers see the old content or the new, and never a part. With `flush` that holds after a power cut too. */
export async function replaceFile(
  path: string,
  text: string,
  options: { flush?: boolean } = {},
): Promise<void> {
  await writeFile(`${path}.new`, text, options);
  await rename(`${path}.new`, path);
  if (options.flush) await flush(dirname(path));
}
