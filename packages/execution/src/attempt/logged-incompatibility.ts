// A script hides why one of its programs died, and without `set -e` it even goes on and exits with 0. Its log tells.
import { closeSync, openSync, readSync } from 'node:fs';
import { ILLEGAL_INSTRUCTION_EXIT_CODE, isFromPartner, type Launch } from '@intertie/core';
import { compareVersions, hasImage, type Outcome } from '@intertie/protocol';
import type { AttemptDir } from '../spool/attempt-dir.ts';

const TAIL_BYTES = 2 ** 20;
/** What bash says of a command, what it says of a later part of a pipeline, and what other shells say. */
const SHELL_MESSAGES = [
  /: line \d+: +\d+ Illegal instruction /,
  /^ +\d+ Illegal instruction +(\(core dumped\) )?\| /m,
  /^Illegal instruction( \(core dumped\))?$/m,
];
/** The loader never translates this, and `dlopen` gives the same words to Python, R and others. */
const LOADER_MESSAGE =
  /: \/(?:usr\/)?lib\S{1,200}: version `GLIBC_(\d{1,2}\.\d{1,3}(?:\.\d{1,2})?)' not found \(required by /g;
/** After just a program's name, the message means that it did not start. In other text it may be only a warning. */
const FATAL_LOADER_MESSAGE = new RegExp(`^\\S+${LOADER_MESSAGE.source}`, 'gm');
const LOADER_EXIT_CODE = 1;

/**
 * What to change in the outcome of a task whose log shows that this machine is too old for one of its programs.
 * Only a partner's task is failed for that, since at home the script would have done the same without us.
 */
export function loggedIncompatibility(
  launch: Launch,
  dir: AttemptDir,
  outcome: Outcome,
): Partial<Outcome> | undefined {
  const hasFailed = outcome.cause === 'exit-code';
  if (!hasFailed && !(outcome.cause === 'completed' && isFromPartner(launch))) return undefined;
  // A batch script's errors go to its stdout, unless it names a file for them.
  const log = `${tailOf(dir.path('stdout'), outcome.stdout)}\n${tailOf(dir.path('stderr'), outcome.stderr)}`;
  if (isFromPartner(launch) && SHELL_MESSAGES.some((message) => message.test(log))) {
    const detail =
      'its log shows that a program died of an illegal instruction. That has a bug, or was built for a newer CPU and needs a lower -march';
    return { cause: 'signal', exitCode: ILLEGAL_INSTRUCTION_EXIT_CODE, detail };
  }
  // The C library of an image is the same at every site.
  if (hasImage(launch.mounts ?? [])) return undefined;
  const version = [...log.matchAll(hasFailed ? LOADER_MESSAGE : FATAL_LOADER_MESSAGE)]
    .flatMap(([, each]) => each ?? [])
    .sort(compareVersions)
    .at(-1);
  if (!version) return undefined;
  return {
    cause: 'exit-code',
    exitCode: outcome.exitCode || LOADER_EXIT_CODE,
    detail: `a program needs glibc ${version}, which is newer than the node's. Build it on an older system, or use --image`,
    missingLibc: `glibc-${version}`,
  };
}

function tailOf(path: string, { bytes } = { bytes: 0 }): string {
  if (bytes === 0) return '';
  const tail = Buffer.allocUnsafe(Math.min(bytes, TAIL_BYTES));
  const file = openSync(path, 'r');
  try {
    return tail.toString('latin1', 0, readSync(file, tail, 0, tail.length, bytes - tail.length));
  } finally {
    closeSync(file);
  }
}
