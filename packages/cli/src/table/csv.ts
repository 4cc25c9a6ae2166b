// Splits a sheet's text into rows of cells, whichever delimiter and quoting it was saved with.
import { UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { attempt, maxBy } from 'es-toolkit';

export interface Row {
  /** The line on which the row starts, counted from 1. */
  line: number;
  /** The first characters of that line, which show how it was written. */
  start: string;
  cells: string[];
}

const DELIMITERS = ['\t', ';', ',', ' '];
const START_CHARS = 16;
/** The parser is ten times slower on a row that is not as long as the first it saw, so it is restarted this often. */
const ROWS_PER_PARSE = 500;

export function sheetError(path: string, line: number, text: string): UserError {
  return new UserError(`${path}, line ${line}: ${text}`);
}

/** Names that look the same are the same, though a header was wrapped or a Mac stored its accents apart. */
export function columnName(text: string): string {
  return text.normalize().replace(/\s+/g, ' ').trim();
}

/** Returns the rows that are not empty. The first is the header. */
export function rowsOf(whole: string, path: string, wanted: ReadonlySet<string>): Row[] {
  // Excel obeys a first line such as "sep=;", which some programs write for it.
  const text = whole.replace(/^sep=.[\t;,]*$/m, (line, at) => (at === 0 ? '' : line));
  const top = text.slice(text.lastIndexOf('\n', text.search(/[^\s;,"]/)) + 1);
  const delimiter = delimiterOf(top, wanted);
  // People who type a sheet put spaces after its commas, and then do so in the header too.
  const trim =
    /[;,]/.test(delimiter) &&
    /^[^\n]*/
      .exec(top)?.[0]
      .replace(/"[^"]*"/g, 'x')
      .includes(`${delimiter} `);
  const [error, rows] = attempt<Row[], Error>(() => split(text, { delimiter, trim }));
  if (rows) return rows;
  if (!(error instanceof QuoteError)) throw error;
  // A quotation mark inside a cell may stand bare, as in 5" disk, or after a backslash, as R's write.table has it.
  const [, lenient] = attempt(() =>
    error.code === 'INVALID_OPENING_QUOTE'
      ? split(text, { delimiter, trim, relax_quotes: true })
      : split(text.replaceAll('\\"', '""'), { delimiter, trim }),
  );
  if (lenient) return lenient;
  throw sheetError(
    path,
    error.line,
    'A quotation mark is out of place, or is not closed. Put the whole cell in quotes, and double each one inside it.',
  );
}

/** The delimiter with which the header has the most of the wanted columns, and else the most columns. */
function delimiterOf(text: string, wanted: ReadonlySet<string>): string {
  const headers = DELIMITERS.map((delimiter) => {
    const options = { delimiter, to: 1, relax_quotes: true, ltrim: /[;,]/.test(delimiter) };
    const [names = []] = attempt(() => parse(text, options))[1] ?? [];
    return { delimiter, names, found: names.filter((name) => wanted.has(columnName(name))).length };
  });
  const isSpaced = (delimiter: string): boolean => delimiter === ' ';
  const splitting = headers.filter(({ delimiter, names }) => !isSpaced(delimiter) && names.length > 1);
  // Spaces are far more often a part of a name, so they count only in a header with no other delimiter.
  const candidates = splitting.length > 0 ? headers.filter(({ delimiter }) => !isSpaced(delimiter)) : headers;
  const most = Math.max(...candidates.map(({ found }) => found));
  const best = maxBy(
    candidates.filter(
      ({ found, delimiter }) => found === most && (most > 0 || !isSpaced(delimiter) || text[0] === '"'),
    ),
    ({ names }) => names.length,
  );
  if (best && best.names.length > 1) return best.delimiter;
  // With one column, each line is a cell, unless R wrote a row's name before it.
  return /^.*\n"[^"]*"([\t;, ])/.exec(text)?.[1] ?? '\t';
}

class QuoteError extends Error {
  constructor(
    readonly line: number,
    readonly code: string,
  ) {
    super(code);
  }
}

function split(text: string, options: Options): Row[] {
  const lines = text.split('\n');
  const rows: Row[] = [];
  let line = 1;
  const skipEmptyLines = (): void => {
    while ((options.trim ? lines[line - 1]?.trim() : lines[line - 1]) === '') line++;
  };
  const keep = (cells: string[]): void => {
    skipEmptyLines();
    if (cells.some((cell) => cell.trim() !== ''))
      rows.push({ line, start: lines[line - 1]?.slice(0, START_CHARS) ?? '', cells });
    if (rows.length > LIMITS.tasksWithOwnInputs + 1)
      throw new UserError(`A sample sheet may have at most ${LIMITS.tasksWithOwnInputs} rows. Split it.`);
    line += cells.join('').split('\n').length;
  };
  try {
    for (let rest = Buffer.from(text); rest.length > 0; ) {
      let parsedBytes = rest.length;
      parse(rest, {
        ...options,
        record_delimiter: '\n',
        relax_column_count: true,
        skip_empty_lines: true,
        to: ROWS_PER_PARSE,
        on_record(cells: string[], { records, bytes }): null {
          keep(cells);
          if (records === ROWS_PER_PARSE) parsedBytes = bytes;
          return null;
        },
      });
      rest = rest.subarray(parsedBytes);
    }
  } catch (error) {
    skipEmptyLines();
    throw error instanceof CsvError ? new QuoteError(line, error.code) : error;
  }
  return rows;
}
