// Finds the paths that a text may name. It only guesses, since the check of a copy finds out what it really missed.

import { attempt } from 'es-toolkit';
import { parse } from 'unbash';
import { type Scope, UNKNOWN } from '../../check/scope.ts';
import { ShellTracer, type Trace, traceLines } from '../../check/trace.ts';
import { pause } from './pause.ts';

const WORD = /(?:\$\{\w+\}|\{[\w.]*\}|[\p{L}\p{N}_~$*?./+@%-])+/gu;
/** A path with spaces in it stands within quotes, or alone in a cell of a table or as the value of a setting. */
const CELL_BORDER = /["'\t,;=]|: /;
/** Snakemake names a job's inputs in a comment. */
const COMMENT = /^\s*#(?!!| properties = )/;
const MAX_WORD_CHARS = 1_024;

/** Follows a shell script's variables and directories, and leaves its variables in `scope`. */
export function traceShell(text: string, scope: Scope): Trace {
  const isCsh = /^#!.*\b(t?csh|fish)\b/.test(text);
  const [, trace] = attempt(() => (isCsh ? undefined : new ShellTracer(text, parse(text), scope).trace));
  return trace ?? traceLines(text);
}

/** The words of any text that could be paths, with UNKNOWN for what is filled in when the job runs. */
export async function wordsOf(text: string, scope: Scope): Promise<Set<string>> {
  const words = new Set<string>();
  for (const line of text.split('\n').filter((each) => !COMMENT.test(each))) {
    const cells = line.split(CELL_BORDER).map((cell) => cell.trim());
    for (const found of [...(line.match(WORD) ?? []), ...cells.filter((cell) => cell.includes(' '))]) {
      if (found.length > MAX_WORD_CHARS) continue;
      const word = found
        .replace(/^(-[IL]|@)/, '')
        .replace(/\$(?:(\w+)|\{(\w+)\})/g, (_, a, b) => scope.get(a ?? b))
        .replace(/\{[\w.]*\}|%\d*[sd]/g, UNKNOWN);
      // What starts with "//" is the rest of a URL.
      if (/[\p{L}\p{N}]/u.test(word) && !word.startsWith('//')) words.add(word);
    }
    await pause();
  }
  return words;
}

/** The word as an absolute path or glob, or undefined if nothing is known of where it starts. */
export function absoluteFrom(dir: string, word: string, home: string): string | undefined {
  const path = /^~(\/|$)/.test(word) ? home + word.slice(1) : word.startsWith('/') ? word : `${dir}/${word}`;
  const isKnown = word.split('/', 1)[0]?.replaceAll(UNKNOWN, '') !== '' || word.startsWith('/');
  return isKnown && path.startsWith('/') ? path.replaceAll(UNKNOWN, '*') : undefined;
}
