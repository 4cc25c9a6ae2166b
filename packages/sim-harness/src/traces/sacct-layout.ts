import { excerpt } from './log.ts';
import { COLUMNS, type ColumnName, FREE_TEXT, type Row } from './sacct-columns.ts';

const MAX_EXTRA_CELLS = 200;

interface Place {
  name: ColumnName;
  at: number;
}

export type Reading = { kind: 'row'; row: Row } | { kind: 'short' } | { kind: 'unreadable'; problem: string };

/**
 * Finds the columns in a row. sacct does not escape its separator, so each free-text column may
 * push those after it to the right. The right shift is the one at which they all make sense.
 */
export class SacctLayout {
  /** Runs of columns with no free-text column between them. */
  readonly #runs: Place[][] = [[]];
  readonly #minCells: number;
  readonly #nameRun: number;

  constructor(readonly names: readonly string[]) {
    for (const [at, name] of names.entries()) {
      if (Object.hasOwn(COLUMNS, name) && names.indexOf(name) === at)
        this.#runs.at(-1)?.push({ name: name as ColumnName, at });
      if (FREE_TEXT.has(name)) this.#runs.push([]);
    }
    this.#runs = this.#runs.filter((run, position) => position === 0 || run.length > 0);
    this.#nameRun = this.#runs.findIndex((run) => run.some(({ name }) => name === 'jobname'));
    // A spreadsheet drops empty cells at the end of a row, and a name may well be empty.
    this.#minCells = 1 + Math.max(...this.#runs.flat().map(({ name, at }) => (name === 'jobname' ? 0 : at)));
  }

  read(cells: readonly string[]): Reading {
    if (cells.length < this.#minCells) return { kind: 'short' };
    const row: Record<string, unknown> = {};
    const surplus = Math.min(Math.max(0, cells.length - this.names.length), MAX_EXTRA_CELLS);
    const unreadableIn = (run: Place[], shift: number): Place | undefined =>
      run.find(({ name, at }) => {
        row[name] = COLUMNS[name].read(cells[at + shift]?.trim() ?? '');
        return row[name] === undefined;
      });

    const deadEnds = new Set<string>();
    const align = (position: number, least: number): boolean => {
      const run = this.#runs[position];
      if (!run) return true;
      if (deadEnds.has(`${position}/${least}`)) return false;
      const shifts =
        position === 0 ? [0] : Array.from({ length: surplus - least + 1 }, (_, more) => least + more);
      // Where several shifts make sense, the job's name is the likeliest to hold the surplus. Empty
      // cells read as "none" in any column, so after it the shift that finds the most values wins.
      const filled = (shift: number): number => run.filter(({ at }) => cells[at + shift]).length;
      if (position > this.#nameRun) shifts.sort((a, b) => filled(b) - filled(a) || b - a);
      if (shifts.some((shift) => !unreadableIn(run, shift) && align(position + 1, shift))) return true;
      deadEnds.add(`${position}/${least}`);
      return false;
    };
    if (align(0, 0)) return { kind: 'row', row };

    const place = unreadableIn(this.#runs.flat(), 0);
    if (!place || cells.length < this.names.length) return { kind: 'short' };
    const problem = `${place.name} is ${excerpt(cells[place.at])}, and should be ${COLUMNS[place.name].expected}`;
    return { kind: 'unreadable', problem };
  }
}
