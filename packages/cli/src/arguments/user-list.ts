import { decodeText, UserError } from '@intertie/common';
import { parse } from 'csv-parse/sync';

/** The headings of a column of user names. "name" is tried last, because it often heads people's full names. */
const HEADINGS = [/^(user(name)?s?|logins?|loginname|accounts?|accountname|netid|userid)$/, /^names?$/];
const DELIMITERS = ['\t', ';', ',', '|'];

type Row = string[];

/** The names in a list with one on each line, or in one column of a table. `column` is a heading or a number. */
export function readUserList(bytes: Uint8Array, source: string, column?: string): string[] {
  const text = decodeText(bytes);
  if (text.includes('\0'))
    throw new UserError(`${source} is not text. Save it as CSV, or with one name on each line.`);
  const rows = rowsOf(text, source);
  const names = namesIn(rows, source, column);
  if (names.length === 0) throw new UserError(`${source} holds no names. Give one on each line.`);
  return names;
}

function namesIn(rows: Row[], source: string, column: string | undefined): string[] {
  const number = /^[1-9]\d*$/.test(column ?? '') ? Number(column) : undefined;
  if (number) return cellsAt(rows, number - 1, source);

  const tests = column === undefined ? HEADINGS : [{ test: (cell: string) => cell === normalised(column) }];
  for (const heading of tests) {
    const isHeading = (cell: string): boolean => heading.test(normalised(cell));
    const top = rows.findIndex((row) => row.some(isHeading));
    const header = rows[top];
    // Only title rows may precede a header, because a plain list may include somebody who is called "user".
    if (header && (nonEmpty(header).length > 1 || rows.slice(0, top).every(isTitle)))
      return cellsAt(
        rows.slice(top + 1).filter((row) => String(row) !== String(header)),
        header.findIndex(isHeading),
        source,
      );
  }
  if (column === undefined && (rows.length === 1 || rows.every((row) => nonEmpty(row).length === 1)))
    return rows.flatMap(nonEmpty);
  const problem =
    column === undefined
      ? 'has several columns, and none headed "user"'
      : `has no column ${JSON.stringify(column)}`;
  throw new UserError(
    `${source} ${problem}. Name the one with the users by --column: its heading, or its number if it has none.`,
  );
}

function rowsOf(text: string, source: string): Row[] {
  const lines = text.split('\n').filter((line) => !/^\s*#(?![,;\t])/.test(line));
  const linesWith = (delimiter: string): number => lines.filter((line) => line.includes(delimiter)).length;
  const [delimiter] = DELIMITERS.toSorted((a, b) => linesWith(b) - linesWith(a));
  try {
    const rows: Row[] = parse(lines.join('\n'), {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== '\t',
    });
    return rows.map((row) => row.map((cell) => cell.trim())).filter((row) => nonEmpty(row).length > 0);
  } catch (cause) {
    throw new UserError(`${source} has a quotation mark that is not closed. Close it, or remove it.`, {
      cause,
    });
  }
}

function cellsAt(rows: Row[], position: number, source: string): string[] {
  return rows.map((row) => {
    const name = row[position];
    if (name) return name;
    throw new UserError(
      `${source}: the row ${JSON.stringify(nonEmpty(row).join(', '))} has no name in column ${position + 1}. Give it one, or remove it.`,
    );
  });
}

function nonEmpty(row: Row): Row {
  return row.filter((cell) => cell !== '');
}

function isTitle(row: Row): boolean {
  return /[\s:=]/.test(row.join(''));
}

function normalised(heading: string): string {
  return heading.toLowerCase().replace(/[\s_-]/g, '');
}
