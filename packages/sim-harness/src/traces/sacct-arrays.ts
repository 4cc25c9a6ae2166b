// sacct gives one row to all the tasks of an array that have not started, as in 12_[1-9:2%3].
import { excerpt, LineError } from './log.ts';

/** One short row can name millions of tasks, and each takes memory. */
const MAX_TASKS = 1_000_000;

/** sacct ends a long list with "...". The ranges before the last are whole. */
export function isCutShort(id: string): boolean {
  return /\[[^%\]]*(\.|$)/.test(id);
}

/** Turns the ids of one log into those of its jobs. */
export class ArrayExpander {
  #tasks = 0;

  idsOf(id: string, line: number): string[] {
    const [, job, list] = /^(\d+)_\[([^%\]]*)/.exec(id) ?? [];
    if (list === undefined) return [id];
    const ranges = list.split(',').slice(0, isCutShort(id) ? -1 : undefined);
    return ranges.flatMap((range) => this.#indicesOf(range, line).map((index) => `${job}_${index}`));
  }

  #indicesOf(range: string, line: number): number[] {
    const [, first, last = first, step = 1] =
      /^(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d{0,8}))?)?$/.exec(range) ?? [];
    const length = Math.floor((Number(last) - Number(first)) / Number(step)) + 1;
    if (!(length > 0))
      throw new LineError(
        line,
        `${excerpt(range)} is not a range of an array, such as 1-9:2. Mend the line.`,
      );
    this.#tasks += length;
    if (this.#tasks > MAX_TASKS) {
      throw new LineError(
        line,
        `ranges such as ${excerpt(range)} stand for over ${MAX_TASKS} tasks so far. They never started, so remove the rows with "_[".`,
      );
    }
    return Array.from({ length }, (_, position) => Number(first) + position * Number(step));
  }
}
