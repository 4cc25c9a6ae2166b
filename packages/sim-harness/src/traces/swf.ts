// The Standard Workload Format of the Parallel Workloads Archive: 18 numbers for each job.
import { cellsOf, isBlank } from './cells.ts';
import { LineError, type Log, type LoggedJob, type LogParser, shown } from './log.ts';

const FIELDS = 18;
const AT = {
  job: 0,
  submit: 1,
  wait: 2,
  runtime: 3,
  allocated: 4,
  requested: 7,
  limit: 8,
  user: 11,
  program: 13,
  partition: 15,
};
const COMMENT = /^\s*"?\s*[;#]/;
const WORD = /\S+/g;
const NUMBER = /^[-+]?\d{1,20}(?:\.\d*)?$/;

export function isSwfRow(line: string): boolean {
  return split(line).filter((cell) => NUMBER.test(cell)).length >= FIELDS / 2;
}

/** SWF has no header row, but a spreadsheet of it often does. Its third field is the wait, which sacct lacks. */
export function isSwfHeader(names: readonly string[]): boolean {
  return names.length >= FIELDS && (names[2]?.startsWith('wait') ?? false);
}

function split(line: string): string[] {
  const separator = [';', '\t', ','].find((candidate) => line.split(candidate).length >= FIELDS / 2);
  // Tabs may be padding too, and then they come in runs or beside spaces.
  const isPadded = separator === undefined || (separator === '\t' && /\d +-?\d|\d\t\t+-?\d|^\s/.test(line));
  return isPadded ? line.trim().split(/\s+/) : cellsOf(line, separator).map((cell) => cell.trim());
}

export class SwfParser implements LogParser {
  readonly #jobs: LoggedJob[] = [];

  take(line: string, number: number): void {
    if (COMMENT.test(line) || isBlank(line)) return;
    const cells = /[,;\t]/.test(line) ? split(line) : (line.match(WORD) ?? []);
    if (cells.length < FIELDS) {
      throw new LineError(
        number,
        `it has ${cells.length} fields, and SWF has ${FIELDS}. Mend the line, or put ";" before it.`,
      );
    }
    const read = (field: keyof typeof AT): number => {
      // A comma before one or two digits is a decimal one. Before three it could be either kind.
      const written = cells[AT[field]] || '-1';
      const cell = written.includes(',') ? written.replace(/,(\d\d?)$/, '.$1') : written;
      if (NUMBER.test(cell)) return Number(cell);
      throw new LineError(
        number,
        `the ${field} field is ${shown(cell)}. Write a plain number, or -1 where it is unknown.`,
      );
    };
    const positive = (field: keyof typeof AT, scale: number): number | undefined => {
      const value = read(field);
      return value > 0 ? Math.max(1, Math.round(value * scale)) : undefined;
    };
    this.#jobs.push({
      id: String(read('job')),
      submitMs: Math.round(read('submit') * 1000),
      waitMs: positive('wait', 1000),
      runtimeMs: positive('runtime', 1000),
      limitMs: positive('limit', 1000),
      requestedCpus: positive('requested', 1),
      allocatedCpus: positive('allocated', 1),
      user: String(read('user')),
      program: String(read('program')),
      partition: String(read('partition')),
    });
  }

  finish(): Log {
    return { jobs: this.#jobs, fragments: [], repeats: 0 };
  }
}
