import { cellsOf, isBlank } from './cells.ts';
import { LineError, type Log, type LoggedJob, type LogParser } from './log.ts';
import { ArrayExpander, isCutShort } from './sacct-arrays.ts';
import { columnName, missingColumn, type Row } from './sacct-columns.ts';
import { SacctLayout } from './sacct-layout.ts';

const SEPARATORS = ['|', '\t', ';', ','];
const UNFINISHED = /^(PENDING|RUNNING|SUSPENDED)/i;
/** A name with line breaks spreads its row over at most this many lines. */
const MAX_ROW_LINES = 8;

export interface SacctFormat {
  names: string[];
  separator: string;
}

/** The format that this line announces, if it is sacct's header row. */
export function headerFormat(line: string): SacctFormat | undefined {
  // Splitting a quoted line in four ways is slow, and a log may have thousands before its first row.
  if (!/job/i.test(line)) return undefined;
  return SEPARATORS.map((separator) => ({ separator, names: cellsOf(line, separator).map(columnName) })).find(
    ({ names }) => names.length > 1 && (names.includes('jobid') || names.includes('jobidraw')),
  );
}

/** The format, if this line is a row of the named columns. */
export function rowFormat(line: string, columns: readonly string[]): SacctFormat | undefined {
  const separator = SEPARATORS.find((candidate) => cellsOf(line, candidate).length >= columns.length - 1);
  return separator ? { separator, names: columns.map(columnName) } : undefined;
}

/** Reads `sacct -P`. Its times count from the first submission. */
export class SacctParser implements LogParser {
  readonly #layout: SacctLayout;
  /** Jobs are keyed by id and submit time, because exports that overlap list the same job twice. */
  readonly #jobs = new Map<string, LoggedJob>();
  readonly #arrays = new ArrayExpander();
  #repeats = 0;
  readonly #fragments: number[] = [];
  #unfinished: { line: string; number: number }[] = [];

  constructor(
    private readonly format: SacctFormat,
    number: number,
  ) {
    const missing = missingColumn(format.names);
    if (missing) throw new LineError(number, `there is no ${missing} column. Add it to sacct's --format.`);
    this.#layout = new SacctLayout(format.names);
  }

  take(line: string, number: number): void {
    if (isBlank(line) && this.#unfinished.length === 0) return;
    const { separator } = this.format;
    const reading = this.#layout.read(cellsOf(line, separator));
    if (reading.kind === 'row') {
      this.#giveUpUnfinished();
      this.#add(reading.row, number);
      return;
    }
    // Several exports in one file repeat the header.
    if (headerFormat(line)?.names.join() === this.format.names.join()) return;
    const lines = [...this.#unfinished.map((part) => part.line), line];
    const joined = this.#layout.read(cellsOf(lines.join(' '), separator));
    if (joined.kind === 'row') {
      this.#unfinished = [];
      this.#add(joined.row, number);
    } else if (reading.kind === 'unreadable') {
      throw new LineError(
        number,
        `${reading.problem}. Export it with sacct --parsable2 --noconvert, and let no spreadsheet reformat it.`,
      );
    } else if (this.#unfinished.push({ line, number }) >= MAX_ROW_LINES) this.#giveUpUnfinished();
  }

  finish(): Log {
    this.#giveUpUnfinished();
    const jobs = [...this.#jobs.values()];
    const firstMs = jobs.reduce((least, { submitMs }) => Math.min(least, submitMs), Number.POSITIVE_INFINITY);
    for (const job of jobs) job.submitMs -= firstMs;
    return { jobs, fragments: this.#fragments, repeats: this.#repeats };
  }

  #giveUpUnfinished(): void {
    for (const { line, number } of this.#unfinished.splice(0))
      if (!isBlank(line)) this.#fragments.push(number);
  }

  #add(row: Row, number: number): void {
    const id = row.jobid ?? row.jobidraw ?? '';
    // A step is part of its job, which has a row of its own.
    if (/\.\w[\w+.]*$/.test(id)) return;
    if (!row.submit) throw new LineError(number, 'the job has no Submit time. Mend the line, or remove it.');
    const betweenMs = row.start && row.end ? row.end - row.start : undefined;
    const runtimeMs = row.elapsedraw ?? row.elapsed ?? betweenMs ?? 0;
    const isOver = row.end !== null && row.start !== null && !UNFINISHED.test(row.state ?? '');
    const job = {
      submitMs: row.submit,
      waitMs: row.start && row.start > row.submit ? row.start - row.submit : undefined,
      runtimeMs: isOver && runtimeMs > 0 ? runtimeMs : undefined,
      limitMs: row.timelimit || row.timelimitraw || undefined,
      requestedCpus: row.reqcpus || undefined,
      allocatedCpus: row.ncpus || row.alloccpus || undefined,
      user: row.user || row.uid || '',
      // The name is cut at its first separator, so that it is the same however the file was saved.
      program: row.jobname?.split(/[|,;\t\s]/, 1)[0] ?? '',
      partition: row.partition ?? '',
    };
    if (isCutShort(id)) this.#fragments.push(number);
    for (const each of this.#arrays.idsOf(id, number)) {
      const key = `${each} ${row.submit}`;
      const earlier = this.#jobs.get(key);
      if (earlier) this.#repeats++;
      if (earlier?.runtimeMs === undefined) this.#jobs.set(key, { id: each, ...job });
    }
  }
}
