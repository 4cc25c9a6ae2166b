import { readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { decodeText, encodingOf, formatSize, microsecondsOf, UserError } from '@intertie/common';
import type { LocalFile } from '../files/local-entry.ts';
import { UsageError } from '../process/errors.ts';
import { SUPPORT_DIR } from './launcher.ts';

const MAX_SCRIPT_BYTES = 4 * 2 ** 20;

export interface Script {
  /** The script's path, as the user wrote it. */
  given: string;
  /** The decoded text, for analysis. Its line numbers match those in an editor. */
  text: string;
  file: LocalFile;
}

/** Maps each byte to one character, so that a script in an older encoding is sent with its strings unchanged. */
function bytesAsText(bytes: Buffer): string {
  const utf8 = encodingOf(bytes) === 'utf-8' ? bytes : Buffer.from(decodeText(bytes));
  return utf8.toString('latin1').replace(/^\xef\xbb\xbf/, '');
}

/** The script's path in the task. That is its base name, unless another file has it: jobs/run.sh may call ./run.sh. */
async function pathInTask(path: string): Promise<string> {
  const name = basename(path);
  const isTaken = resolve(path) !== resolve(name) && (await stat(name).catch(() => undefined));
  return isTaken ? `${SUPPORT_DIR}/script/${name}` : name;
}

/** Reads a script as an input of its own job, and makes it runnable whatever its encoding and line ends were. */
export async function readScript(path: string): Promise<Script> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  if (!stats?.isFile()) {
    throw new UsageError(
      `There is no script called ${JSON.stringify(path)}. To run a command, put -- before it.`,
    );
  }
  const asProgram = `Send it with --in, and run it after --.`;
  if (stats.size > MAX_SCRIPT_BYTES)
    throw new UserError(
      `${path} is over ${formatSize(MAX_SCRIPT_BYTES)}, the limit for a script. ${asProgram}`,
    );
  const bytes = await readFile(path);
  const text = bytesAsText(bytes)
    .replace(/^\s+(?=#!)/, '')
    .replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw new UserError(`${path} is not a text file. ${asProgram}`);
  if (text.trim() === '') throw new UserError(`${path} is empty. Save it, and submit again.`);
  const source = Buffer.from(text, 'latin1');
  const file: LocalFile = {
    kind: 'file',
    path: await pathInTask(path),
    bytes: source.length,
    executable: true,
    mtimeUs: microsecondsOf(stats.mtimeNs),
    source,
  };
  return { given: path, text: decodeText(bytes), file };
}
