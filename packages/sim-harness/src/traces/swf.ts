// The Standard Workload Format of the Parallel Workloads Archive: 18 numbers for each job.
import { cellsOf, isBlank } from './cells.ts';
import { excerpt, LineError, type Log, type LoggedJob, type LogParser } from './log.ts';

const FIELDS = 18;
const FIELD_INDEX = {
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
const COMMENT = /^\s*(?:"\s*)?[;#]/;
const FIRST_SEPARATOR = /^\s*(?:"[^"]*"|[^\s,;"]+) *([,;\t])/;
const LEADING_FIELDS = Object.fromEntries(
  [...',;\t'].map((end) => [end, new RegExp(`^(?:(?: *"[^"]*" *|[^"${end}]*)${end}){${FIELDS}}`)]),
);
const NUMBER = /^[-+]?\d{1,20}(?:\.\d*)?$/;

/** Whether the line begins with all 18 of SWF's numbers, which no other format does. */
export function isWholeSwfRow(line: string): boolean {
  return !COMMENT.test(line) && numbersIn(line) === FIELDS;
}

/** A damaged row counts too, so that the parser can say what is wrong with it. */
export function isSwfRow(line: string): boolean {
  return numbersIn(line) >= FIELDS / 2;
}

function numbersIn(line: string): number {
  return fieldsOf(line).filter((cell) => NUMBER.test(withDecimalPoint(cell))).length;
}

/** SWF has no header row, but a spreadsheet of it often does. Its third field is the wait, which sacct lacks. */
export function isSwfHeader(names: readonly string[]): boolean {
  return names.length >= FIELDS && (names[2]?.startsWith('wait') ?? false);
}

/** The first 18 fields. Later ones may hold anything, so the separator is the one after the first. */
function fieldsOf(line: string): string[] {
  const separator = FIRST_SEPARATOR.exec(line)?.[1];
  const words = (): string[] => line.trim().split(/\s+/, FIELDS);
  if (separator === undefined) return words();
  const leading = LEADING_FIELDS[separator]?.exec(line)?.[0] ?? line;
  // Tabs may be padding too, and then they come in runs or beside spaces.
  if (separator === '\t' && /\d +-?\d|\d\t\t+-?\d|^\s/.test(leading)) return words();
  return cellsOf(leading, separator)
    .slice(0, FIELDS)
    .map((cell) => cell.trim());
}

/** A comma before one or two digits is a decimal one. Before three it could be either kind. */
function withDecimalPoint(cell: string): string {
  return cell.includes(',') ? cell.replace(/,(\d\d?)$/, '.$1') : cell;
}

function hasOpenQuote(line: string): boolean {
  return line.split('"').length % 2 === 0;
}

export class SwfParser implements LogParser {
  readonly #jobs: LoggedJob[] = [];
  /** A spreadsheet quotes an extra field that has line breaks. */
  #isInQuotes = false;

  take(line: string, number: number): void {
    if (this.#isInQuotes && !isSwfRow(line)) {
      this.#isInQuotes = !hasOpenQuote(line);
      return;
    }
    if (COMMENT.test(line) || isBlank(line)) return;
    this.#isInQuotes = hasOpenQuote(line);
    const cells = fieldsOf(line);
    if (cells.length < FIELDS) {
      throw new LineError(
        number,
        `it has ${cells.length} fields, and SWF has ${FIELDS}. Mend the line, or put ";" before it.`,
      );
    }
    const read = (field: keyof typeof FIELD_INDEX): number => {
      const cell = withDecimalPoint(cells[FIELD_INDEX[field]] || '-1');
      if (NUMBER.test(cell)) return Number(cell);
      throw new LineError(
        number,
        `the ${field} field is ${excerpt(cell)}. Write a plain number, or -1 where it is unknown.`,
      );
    };
    const positive = (field: keyof typeof FIELD_INDEX, scale: number): number | undefined => {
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
