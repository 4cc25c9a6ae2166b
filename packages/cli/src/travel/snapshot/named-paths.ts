// Finds the paths that a text may name. It only guesses, since the check of a copy finds out what it really missed.
import { posix } from 'node:path';
import { attempt } from 'es-toolkit';
import { parse } from 'unbash';
import { Scope, UNKNOWN } from '../../check/scope.ts';
import { ShellTracer, type Trace, traceLines } from '../../check/trace.ts';

const WORD = /(?:\$\{\w+\}|\{[\w.]*\}|[\p{L}\p{N}_~$*?./+@%-])+/gu;
const QUOTED = /"([^"\n]* [^"\n]*)"|'([^'\n]* [^'\n]*)'/g;
/** Snakemake names a job's inputs in a comment. */
const COMMENT = /^\s*#(?!!| properties = )/;
const MAX_WORD_CHARS = 1_024;

/** Follows a shell script's variables and directories, and leaves its variables in `scope`. */
export function traceShell(text: string, scope: Scope): Trace {
  const isCsh = /^#!.*\b(t?csh|fish)\b/.test(text);
  const [, trace] = attempt(() => (isCsh ? undefined : new ShellTracer(text, parse(text), scope).trace));
  return trace ?? traceLines(text);
}

/** The words of each line of any text that could be paths, with "*" for what is filled in when the job runs. */
export function wordsByLine(text: string, scope: Scope): string[][] {
  return text.split('\n').map((line) => {
    if (COMMENT.test(line)) return [];
    const quoted = [...line.matchAll(QUOTED)].map(([, double, single]) => double ?? single ?? '');
    const cells = line
      .split(/[\t,]|: |= ?/)
      .flatMap((cell) => (/ .*\.\w+$/.test(cell.trim()) ? cell.trim() : []));
    return [...(line.match(WORD) ?? []), ...quoted, ...cells]
      .filter((word) => word.length <= MAX_WORD_CHARS)
      .map((word) =>
        word
          .replace(/^(-[IL]|@)/, '')
          .replace(/\$(?:(\w+)|\{(\w+)\})/g, (_, a, b) => scope.get(a ?? b))
          .replace(/\{[\w.]*\}|%\d*[sd]/g, UNKNOWN),
      )
      .filter((word) => /[\p{L}\p{N}]/u.test(word) && !word.startsWith('//'));
  });
}

/** The word as an absolute path or glob, or undefined if nothing is known of where it starts. */
export function absoluteFrom(dir: string, word: string, home: string): string | undefined {
  const path = /^~(\/|$)/.test(word)
    ? home + word.slice(1)
    : posix.isAbsolute(word)
      ? word
      : `${dir}/${word}`;
  const isAnything =
    word.startsWith(`${UNKNOWN}/`) || (/^\0+$/.test(posix.basename(word)) && !word.includes('/'));
  return isAnything || !posix.isAbsolute(path) ? undefined : path.replaceAll(UNKNOWN, '*');
}

export function scopeOf(env: Record<string, string>, workDir: string, words: string[]): Scope {
  const positional = Object.fromEntries(words.map((word, at) => [at + 1, word]));
  return new Scope({ ...env, ...positional, PWD: workDir });
}
