import { open } from 'node:fs/promises';
import type { Launch } from '@intertie/core';
import { compareVersions, type Outcome } from '@intertie/protocol';
import type { AttemptDir } from '../spool/attempt-dir.ts';

/** The loader's message is near the end of stderr if it is why the task failed. */
const TAIL_BYTES = 4096;
/** The loader never translates this, and `dlopen` gives the same words to Python, R and others. */
const LOADER_MESSAGE =
  /: \/(?:usr\/)?lib\S*: version `GLIBC_(\d{1,2}\.\d{1,3}(?:\.\d{1,2})?)' not found \(required by /g;

/** What to add to the outcome of a task that failed because its host's C library is too old. */
export async function missingLibcOf(
  { mounts = [] }: Launch,
  dir: AttemptDir,
  { cause, stderr }: Outcome,
): Promise<Pick<Outcome, 'missingLibc' | 'detail'> | undefined> {
  // The C library of an image is the same at every site.
  if (cause !== 'exit-code' || !stderr || mounts.some(({ path }) => path === '/')) return undefined;
  const file = await open(dir.path('stderr'));
  const { buffer, bytesRead } = await file
    .read(Buffer.alloc(TAIL_BYTES), 0, TAIL_BYTES, Math.max(0, stderr.bytes - TAIL_BYTES))
    .finally(() => file.close());
  const matches = [...buffer.toString('latin1', 0, bytesRead).matchAll(LOADER_MESSAGE)];
  const version = matches
    .flatMap(([, each]) => each ?? [])
    .sort(compareVersions)
    .at(-1);
  if (!version) return undefined;
  const detail = `a program needs glibc ${version}, which is newer than the node's. Build it on an older system, or use --image`;
  return { missingLibc: `glibc-${version}`, detail };
}
