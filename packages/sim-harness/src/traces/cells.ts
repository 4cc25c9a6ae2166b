import { parse } from 'csv-parse/sync';

/** Splits a line at `separator`. Only spreadsheets quote: sacct writes its own "|" as it stands. */
export function cellsOf(line: string, separator: string): string[] {
  if (separator === '|' ? !/^".*"\s*$/.test(line) : !line.includes('"')) return line.split(separator);
  try {
    return parse(line, { delimiter: separator, relax_quotes: true, trim: true })[0] ?? [];
  } catch {
    // A quote left open: the cell goes on in the next line, and so the row is short.
    return line
      .slice(0, line.lastIndexOf(`${separator}"`) + 1)
      .split(separator)
      .slice(0, -1);
  }
}

export function isBlank(line: string): boolean {
  return /^[\s,;|"]*$/.test(line);
}
