import { closeSync, constants, lstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '@intertie/common';
import { globMatcher, LIMITS, type Outcome } from '@intertie/protocol';
import { uniq } from 'es-toolkit';
import { REPORT_FILE } from '../scripts/background.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';

const MAX_REPORT_BYTES = 64 * 1024;
const MAX_NAMED = 3;

/** What was still running when the command script gave up waiting for it. */
interface BackgroundReport {
  processes: string[];
  /** The files that those processes had open for writing. */
  files: string[];
  wereBusy: boolean;
  /** The task was stopped when its command had succeeded, and only idle processes with no files were left. */
  wasInterrupted: boolean;
}

/** Returns undefined if no process was left. The task can write the file too, so its type and size are not trusted. */
export function readBackgroundReport(dir: AttemptDir): BackgroundReport | undefined {
  const path = join(dir.path('tmp'), REPORT_FILE);
  const buffer = Buffer.allocUnsafe(MAX_REPORT_BYTES);
  let lines: string[];
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      lines = buffer.toString('utf8', 0, readSync(file, buffer)).split('\n');
    } finally {
      closeSync(file);
    }
  } catch (error) {
    // The task has made its own directory unreadable.
    if (errorCode(error) === 'EACCES') return undefined;
    throw error;
  }
  // The file is made beforehand where it must be a mount point.
  if (lines.join('') === '') return undefined;
  const valuesOf = (kind: string): string[] =>
    uniq(lines.filter((line) => line.startsWith(`${kind} `)).map((line) => line.slice(kind.length + 1)));
  return {
    processes: valuesOf('process'),
    files: valuesOf('file').filter((file) => !file.endsWith(' (deleted)')),
    wereBusy: lines.includes('busy'),
    wasInterrupted: lines.includes('interrupted'),
  };
}

/**
 * What the report means for a command that succeeded. Work that was cut off fails the task, and so does an open
 * file that --out asks for. Any other open file may be just the log of a server, so the task succeeds and says what was ended.
 */
export function backgroundOutcome(
  { processes, files, wereBusy }: BackgroundReport,
  outputPatterns: readonly string[],
): Pick<Outcome, 'cause' | 'detail'> {
  const asked = files.filter((file) => outputPatterns.some((pattern) => globMatcher(pattern)(file)));
  const outputs = outputPatterns.length === 0 ? files : asked;
  const wasCutShort = wereBusy || asked.length > 0;
  const ended = `${nameList(processes)} still ran in the background, and had to be ended`;
  const cure = 'Have the command wait for what it starts, or end it';
  const harm = outputs.length > 0 ? `${nameList(outputs)} may be cut short` : 'its outputs may be incomplete';
  const detail = wasCutShort || outputs.length > 0 ? `${harm}: ${ended}. ${cure}` : ended;
  return { cause: wasCutShort ? 'output-refused' : 'completed', detail: detail.slice(0, LIMITS.detailChars) };
}

function nameList(names: string[]): string {
  const listed = names.slice(0, MAX_NAMED).map((name) => JSON.stringify(name));
  return listed.join(', ') + (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '');
}
