import { userInfo } from 'node:os';
import { posix } from 'node:path';
import type { JobRequest } from '@intertie/api';
import { MAX_PADDED_DIGITS, NO_ARRAY_INDEX } from '@intertie/core';
import { InvalidArgumentError } from 'commander';
import { isInside } from '../files/paths.ts';
import type { ArrayShape } from './array-shape.ts';
import type { Directives } from './directives.ts';
import type { Notify } from './script-error.ts';

export interface Logs {
  files: JobRequest['logFiles'];
  mergesStderr: boolean;
}

interface Job {
  name: string;
  array: ArrayShape | undefined;
}

export function logsOf(directives: Directives, job: Job, notify: Notify): Logs {
  const [stdout, stderr] = ['output', 'error'].map((name) =>
    directives.read(name, (text, line) => logFile(text, job, (notice) => notify(line, notice))),
  );
  const mergesStderr = stdout !== undefined && (stdout === stderr || !directives.get('error'));
  return {
    files: (stdout ?? stderr) ? { stdout, stderr: mergesStderr ? undefined : stderr } : undefined,
    mergesStderr,
  };
}

function logFile(given: string, job: Job, notify: (text: string) => void): string | undefined {
  if (/^(\/dev\/(null|stdout|stderr)|none)$/.test(given)) return undefined;
  if (/(^|\/)\.{0,2}$/.test(given)) throw new InvalidArgumentError('Name a file, as in logs/%j.out.');
  // The user's own braces must not be mistaken for the gateway's placeholders.
  const pattern = given.includes('\\')
    ? withoutBraces(given.replaceAll('\\', ''))
    : translate(withoutBraces(given), job);
  const staysHere = isInside(process.cwd(), pattern) && !/^[~$]/.test(pattern);
  let path = staysHere ? posix.relative('.', pattern) : posix.basename(pattern);
  if (!staysHere) notify(`${given} is outside this directory, so the log is fetched as ${path}.`);
  if (job.array && job.array.count > 1 && !path.includes('{index')) {
    const extension = posix.extname(path);
    path = `${path.slice(0, path.length - extension.length)}-{index}${extension}`;
    notify(`Tasks cannot share the log ${given}, so each has its own: ${path}.`);
  }
  return path;
}

/** Turns sbatch's placeholders, such as %j, into the gateway's, such as {job}. */
function translate(pattern: string, { name, array }: Job): string {
  return pattern.replace(/%(\d*)(.)/g, (whole, digits: string, letter: string) => {
    const width = Math.min(Number(digits), MAX_PADDED_DIGITS);
    const padded = (field: string, to: number): string => (to > 1 ? `{${field}:${to}}` : `{${field}}`);
    const zero = '0'.padStart(width, '0');
    const jobId = array
      ? padded('job', width - array.indexDigits) + padded('index', array.indexDigits)
      : padded('job', width);
    if (letter === 'u') return withoutBraces(process.env.USER || userInfo().username);
    if ('jJS'.includes(letter)) return jobId;
    // %r, %n and %t number the restart, the node and the task. An attempt starts afresh, so it is never a restart.
    if ('rnt'.includes(letter)) return zero;
    const others: Record<string, string> = {
      '%': '%',
      A: padded('job', width),
      a: array ? padded('index', width) : String(NO_ARRAY_INDEX),
      b: zero.slice(1) + (array ? '{digit}' : NO_ARRAY_INDEX % 10),
      N: '{site}',
      s: 'batch',
      x: withoutBraces(name),
    };
    return others[letter] ?? whole;
  });
}

function withoutBraces(text: string): string {
  return text.replace(/\{((?:job|index|digit|site)(?::\d+)?)\}/g, '_$1_');
}
