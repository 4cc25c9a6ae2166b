import { shown } from './log.ts';
import { COLUMNS, type ColumnName, FREE_TEXT, type Row } from './sacct-columns.ts';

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
  /** Runs of columns that no free text parts. */
  readonly #runs: Place[][] = [[]];
  readonly #needed: number;

  constructor(readonly names: readonly string[]) {
    for (const [at, name] of names.entries()) {
      if (Object.hasOwn(COLUMNS, name) && names.indexOf(name) === at)
        this.#runs.at(-1)?.push({ name: name as ColumnName, at });
      if (FREE_TEXT.has(name)) this.#runs.push([]);
    }
    // A spreadsheet drops empty cells at the end of a row, and a name may well be empty.
    this.#needed = 1 + Math.max(...this.#runs.flat().map(({ name, at }) => (name === 'jobname' ? 0 : at)));
  }

  read(cells: readonly string[]): Reading {
    if (cells.length < this.#needed) return { kind: 'short' };
    const row: Record<string, unknown> = {};
    const surplus = Math.max(0, cells.length - this.names.length);
    const unreadableIn = (run: Place[], shift: number): Place | undefined =>
      run.find(({ name, at }) => {
        row[name] = COLUMNS[name].read(cells[at + shift]?.trim() ?? '');
        return row[name] === undefined;
      });

    let least = 0;
    for (const [position, run] of this.#runs.entries()) {
      if (run.length === 0) continue;
      // Empty cells read as "none" in any column, so a shift must also leave the run's values in place.
      const shifts =
        position === 0 ? [0] : Array.from({ length: surplus - least + 1 }, (_, less) => surplus - less);
      const filled = (shift: number): number => run.filter(({ at }) => cells[at + shift]).length;
      const [shift] = shifts.filter((each) => !unreadableIn(run, each)).sort((a, b) => filled(b) - filled(a));
      const place = unreadableIn(run, shift ?? least);
      if (place && cells.length < this.names.length) return { kind: 'short' };
      if (place) {
        const problem = `${place.name} is ${shown(cells[place.at + least])}, and should be ${COLUMNS[place.name].expected}`;
        return { kind: 'unreadable', problem };
      }
      least = shift ?? least;
    }
    return { kind: 'row', row };
  }
}
