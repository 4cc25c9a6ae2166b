// Reads a sample sheet as spreadsheets, R and pandas save it. Every cell stays the text that it is.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { decodeText, formatSize, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { dropRightWhile } from 'es-toolkit';
import { UsageError } from '../process/errors.ts';
import { pluralize } from '../terminal/print.ts';
import { columnName, type Row, rowsOf, sheetError } from './csv.ts';

/** A header is looked for this far below a title. */
const MAX_TITLE_LINES = 100;

export interface Sheet {
  path: string;
  columns: string[];
  /** Each row has one cell for each column. */
  rows: Row[];
}

/** `wanted` are the names that the job has between braces. They settle which delimiter the header has. */
export async function readSheet(path: string, wanted: ReadonlySet<string>): Promise<Sheet> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats || stats.isDirectory())
    throw new UsageError(`There is no sample sheet called ${JSON.stringify(path)}. Check the path.`);
  // The sheet may be a pipe, as from <(head samples.csv), whose size is not known beforehand.
  const bytes = await buffer(createReadStream(path, { end: LIMITS.sheetBytes }));
  if (bytes.length > LIMITS.sheetBytes)
    throw new UserError(
      `${path} is over ${formatSize(LIMITS.sheetBytes)}, the limit for a sample sheet. Split it, or drop the columns that the job does not use.`,
    );
  return parseSheet(bytes, path, wanted);
}

export function parseSheet(bytes: Uint8Array, path: string, wanted: ReadonlySet<string>): Sheet {
  const text = decodeText(bytes);
  if (text.includes('\0'))
    throw new UserError(
      `${path} is not text. If it is a workbook, such as an .xlsx or .ods file, save its sheet as "CSV UTF-8".`,
    );
  const [header, ...rows] = rowsOf(text, path, wanted);
  if (!header || rows.length === 0)
    throw new UserError(
      `${path} has no rows. Give it a line of column names, and then a line for each task.`,
    );

  checkForTitle(text, path, header, wanted);
  const names = dropRightWhile(header.cells.map(columnName), (name) => name === '');
  // R and pandas put the names of the rows in a first column, whose own name is empty or missing.
  if (hasRowNames(header, rows)) names.unshift('');
  const first = names[0] === '' ? names.findIndex(Boolean) : 0;
  const columns = names.slice(first);
  checkColumns(path, header, columns);
  // Some programs skip such a row and others do not. Where all rows start so, it is a part of their names.
  const [marked, ...others] = rows.filter(({ start }) => start.startsWith('#'));
  if (marked && others.length + 1 < rows.length)
    throw sheetError(path, marked.line, 'This may be a comment. Remove it, or put its first cell in quotes.');
  const checked = rows.map((row) => {
    const { length } = dropRightWhile(row.cells, (cell) => cell.trim() === '');
    if (length > names.length || row.cells.length < names.length)
      throw sheetError(
        path,
        row.line,
        `This row has ${pluralize(Math.min(row.cells.length, Math.max(length, names.length)), 'cell')}, and the header on line ${header.line} names ${pluralize(columns.length, 'column')}. Give every column a name and every row a cell for each, put a cell that holds the delimiter in quotes, and remove any title or comment.`,
      );
    const cells = row.cells.slice(first, names.length);
    if (columns.length > 1 && cells.every((cell, at) => cell === columns[at]))
      throw sheetError(path, row.line, 'This row repeats the header. Remove it.');
    return { ...row, cells };
  });
  return { path, columns, rows: checked };
}

/** Lines above a likely header are not skipped, since a cell may happen to equal a mistyped column's name. */
function checkForTitle(text: string, path: string, header: Row, wanted: ReadonlySet<string>): void {
  const countWanted = (cells: string[]): number =>
    new Set(cells.map(columnName).filter((name) => wanted.has(name))).size;
  const inHeader = countWanted(header.cells);
  const lines = text.split('\n', MAX_TITLE_LINES);
  const at = lines.findIndex((line) => countWanted(line.replaceAll('"', '').split(/[\t;,]/)) > inHeader);
  if (at >= header.line)
    throw sheetError(
      path,
      header.line,
      `This line lacks a column that the job names, and line ${at + 1} has it. If that is the header, remove the lines above it. Otherwise use the columns ${header.cells
        .slice(0, 10)
        .map((cell) => JSON.stringify(cell.slice(0, 80)))
        .join(', ')}.`,
    );
}

/**
 * R's write.table gives each row one more cell than the header. So does an unquoted "1,5" in each row, and to take that
 * for row names would shift every cell. So the first cells must also look as R writes them.
 */
function hasRowNames(header: Row, rows: Row[]): boolean {
  if (!rows.every(({ cells }) => cells.length === header.cells.length + 1)) return false;
  const rowNames = rows.map(({ cells }) => cells[0] ?? '');
  if (new Set(rowNames).size < rows.length) return false;
  const isNumbered = rowNames.every((name) => /^[1-9]\d*$/.test(name));
  const hasLastCell = rows.some(({ cells }) => cells.at(-1) !== '');
  if ([header, ...rows].every(({ start }) => start.startsWith('"'))) return isNumbered || hasLastCell;
  return isNumbered && hasLastCell && rows.every(({ start }) => /^\d+[\t ]/.test(start));
}

/** A column with no name cannot be used, and does no harm. */
function checkColumns(path: string, { line }: Row, columns: string[]): void {
  if (columns.length > LIMITS.sheetColumns)
    throw sheetError(
      path,
      line,
      `There are over ${LIMITS.sheetColumns} columns. Keep those that the job uses.`,
    );
  const seen = new Set<string>();
  for (const column of columns.filter(Boolean)) {
    if (seen.has(column))
      throw sheetError(path, line, `Two columns are called ${JSON.stringify(column)}. Rename one.`);
    seen.add(column);
  }
}
