import { LineError, type Notify } from './script-error.ts';

export interface HeaderLine {
  marker: 'SBATCH' | 'INTERTIE';
  line: number;
  words: string[];
}

/** With this comment a user marks a line as right, since the checker can only guess at what a script does. */
export const OK_COMMENT = /#\s*intertie:\s*ok\b/i;

/** The longest argument that Linux allows a command. */
const MAX_LINE_CHARS = 2 ** 17;
const WORD = /(?:[^\s"'\\#]|\\.?|"(?:[^"\\]|\\.)*"|'[^']*')+|[#"']/g;
const QUOTED = /\\(.)|"((?:[^"\\]|\\.)*)"|'([^']*)'/g;

/** Reads the directives. As in sbatch, they start in the first column and stop at the first command. */
export function readHeader(text: string, notify: Notify): HeaderLine[] {
  const header: HeaderLine[] = [];
  const late: number[] = [];
  let firstCommand: number | undefined;
  for (const [index, content] of text.split('\n').entries()) {
    const line = index + 1;
    const [, indent, marker, rest = ''] = /^(\s*)#(SBATCH|INTERTIE)(?![\w:])(.*)$/is.exec(content) ?? [];
    if (marker === undefined) {
      if (/^\s*[^\s#]/.test(content)) firstCommand ??= line;
    } else if (firstCommand !== undefined) late.push(line);
    else if (indent === '' && (marker === 'SBATCH' || marker === 'INTERTIE'))
      header.push({ marker, line, words: splitWords(rest, line) });
    else
      notify(line, `This is only a comment. To make it count, start the line with #${marker.toUpperCase()}.`);
  }
  if (late.length > 0) {
    const which = late.length > 1 ? `This directive and ${late.length - 1} more are` : 'This directive is';
    notify(
      late[0],
      `${which} ignored, as in Slurm. Directives go above the first command, on line ${firstCommand}.`,
    );
  }
  return header;
}

/** Splits a line as sbatch does: quotes and backslashes work and "#" starts a comment, but nothing is expanded. */
export function splitWords(text: string, line: number): string[] {
  if (text.length > MAX_LINE_CHARS)
    throw new LineError(line, `It is longer than ${MAX_LINE_CHARS} characters. Shorten it, or split it.`);
  const words: string[] = [];
  for (const [word] of text.matchAll(WORD)) {
    if (word === '#') break;
    if (word === '"' || word === "'") throw new LineError(line, `A ${word} is never closed. Add the other.`);
    if (/^-?[\u2010-\u2015\u2212]|^--[\w-]*[\u2010-\u2015\u2212]/.test(word))
      throw new LineError(line, `${word} has a word processor's dash. Type it again with plain hyphens.`);
    if (/(^|=)[\u2018\u2019\u201c-\u201e]/.test(word))
      throw new LineError(line, `${word} has a word processor's quote. Type it again with plain quotes.`);
    words.push(
      word.replace(
        QUOTED,
        (_, escaped, double, single) => escaped ?? single ?? double.replace(/\\(.)/g, '$1'),
      ),
    );
  }
  return words;
}

/** Quotes a value so that `splitWords` reads it back, for a line that the user will paste. */
export function asHeaderWord(text: string): string {
  if (/^[\w./=+,:@%-]+$/.test(text)) return text;
  return text.includes("'") ? `"${text.replace(/["\\]/g, '\\$&')}"` : `'${text}'`;
}
