import { UserError } from '@intertie/common';
import { forEachLine } from './lines.ts';
import { LineError, type Log, type LoggedJob, type LogParser } from './log.ts';
import { headerFormat, rowFormat, SacctParser } from './sacct.ts';
import { isSwfHeader, isSwfRow, isWholeSwfRow, SwfParser } from './swf.ts';

/** The last code is Node's for a name with a zero byte. */
const NO_SUCH_FILE = ['ENOENT', 'EISDIR', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];

/** Ties are broken by id, so that the order of the rows does not matter. */
function bySubmission(a: LoggedJob, b: LoggedJob): number {
  const byId = (): number =>
    Number.parseInt(a.id, 10) - Number.parseInt(b.id, 10) ||
    a.id.length - b.id.length ||
    (a.id < b.id ? -1 : 1);
  return a.submitMs - b.submitMs || byId();
}

/** Reads SWF or `sacct -P`, whichever it finds. `columns` names those of an export that has no header row. */
export async function readLog(path: string, columns?: readonly string[]): Promise<Log> {
  let parser: LogParser | undefined;
  // Titles and comments may come before the line that shows the format.
  const take = (line: string, number: number): void => {
    if (!parser && !columns && isWholeSwfRow(line)) parser = new SwfParser();
    const header = parser || /^\s*[;#]/.test(line) ? undefined : headerFormat(line);
    if (header && !isSwfHeader(header.names)) {
      parser = new SacctParser(header, number);
      return;
    }
    parser ??= parserFor(line, number, columns);
    parser?.take(line, number);
  };
  await forEachLine(path, take).catch((error) => {
    throw asUserError(path, error);
  });
  const log = parser?.finish();
  if (!log?.jobs.length) {
    throw new UserError(
      `${path} holds no job. Give an SWF file, or the output of sacct with -P (see docs/administrators/simulating.md).`,
    );
  }
  log.jobs.sort(bySubmission);
  return log;
}

function parserFor(
  line: string,
  number: number,
  columns: readonly string[] | undefined,
): LogParser | undefined {
  if (/^\s*"?[;#]/.test(line)) return undefined;
  const format = columns && rowFormat(line, columns);
  if (format) return /\d/.test(line) ? new SacctParser(format, number) : undefined;
  if (/\d{4}-\d\d-\d\dT\d\d/.test(line) && line.split(/[|,;\t]/).length > 3) {
    const advice = columns
      ? `It has fewer than the ${columns.length} columns that the scenario names`
      : 'Name its columns, in a scenario with `columns`';
    throw new LineError(number, `this looks like sacct's output with no header row. ${advice}.`);
  }
  return isSwfRow(line) ? new SwfParser() : undefined;
}

function asUserError(path: string, error: NodeJS.ErrnoException): Error {
  if (error instanceof LineError) return new UserError(`${path}, ${error.message}`);
  if (error.code?.startsWith('Z_'))
    return new UserError(`${path} is a damaged gzip file (${error.message}). Copy it again.`);
  if (NO_SUCH_FILE.includes(error.code ?? '')) {
    return new UserError(
      `There is no file ${path}. In a scenario, a trace's path counts from the scenario file.`,
    );
  }
  return error;
}
