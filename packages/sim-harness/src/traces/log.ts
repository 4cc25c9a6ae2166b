import { UserError } from '@intertie/common';

/** One job as its log has it. Absent values are undefined, whatever the format writes for them. */
export interface LoggedJob {
  id: string;
  submitMs: number;
  waitMs?: number;
  runtimeMs: number | undefined;
  limitMs: number | undefined;
  requestedCpus: number | undefined;
  allocatedCpus: number | undefined;
  user: string;
  program: string;
  partition: string;
}

export interface Log {
  /** The jobs are sorted by submit time, and then by id. */
  jobs: LoggedJob[];
  /** The numbers of the lines that hold only part of a row. */
  fragments: number[];
  /** How many rows were left out because their job has another row. */
  repeats: number;
}

export interface LogParser {
  take(line: string, number: number): void;
  finish(): Log;
}

/** What is wrong with one line. The reader adds the file's name. */
export class LineError extends UserError {
  constructor(number: number, problem: string) {
    super(`line ${number}: ${problem}`);
  }
}

export function excerpt(value: string | undefined): string {
  return JSON.stringify((value ?? '').slice(0, 40));
}
