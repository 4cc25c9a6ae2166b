import { escapeControls } from '@intertie/common';
import { stringify } from 'csv-stringify/sync';
import type { Cell } from './print.ts';

/** In locales with a decimal comma, a spreadsheet starts a new cell at a semicolon, even inside quotes. */
const FORMULA_AFTER_SEMICOLON = /;(?=[\s"]*[=+\-@])/g;

/** Formats rows as CSV. Text that a spreadsheet would take for a formula gets an apostrophe before it. */
export function csvLines(rows: Cell[][]): string[] {
  const asText = (cell: Cell): Cell =>
    typeof cell === 'string' ? escapeControls(cell).replace(FORMULA_AFTER_SEMICOLON, ";'") : cell;
  const text = stringify(
    rows.map((row) => row.map(asText)),
    { escape_formulas: true },
  );
  return text.split('\n').slice(0, -1);
}
