import { escapeControls } from '@intertie/common';

/** Peers and tasks choose some of what we print, and must not be able to steer the terminal. */
export function plain(text: string): string {
  return escapeControls(text);
}

/** Results go to stdout. */
export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${plain(line)}\n`).join(''));
}

/** Progress, warnings and errors go to stderr. */
export function note(...lines: string[]): void {
  const clearLine = process.stderr.isTTY ? '\r\x1b[K' : '';
  process.stderr.write(lines.map((line) => `${clearLine}${plain(line)}\n`).join(''));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${escapeControls(JSON.stringify(value, null, 2), '\n')}\n`);
}

/** A part of a long result, with its own line ends. Resolves once the reader has room for more. */
export function printPart(text: string): Promise<void> {
  return writeRaw(process.stdout, Buffer.from(escapeControls(text, '\n')));
}

/** Never resolves after an error, which the stream's own handler deals with by ending the process. */
export function writeRaw(stream: NodeJS.WriteStream, data: Uint8Array): Promise<void> {
  return new Promise((resolve) => stream.write(data, (error) => error || resolve()));
}

/** Columns from `firstFigure` on are aligned to the right. */
export function table(
  header: string[],
  rows: (string | number | null)[][],
  firstFigure = header.length,
): string[] {
  const cells = [header, ...rows.map((row) => row.map((cell) => plain(String(cell ?? '-'))))];
  const widths = header.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell[column >= firstFigure ? 'padStart' : 'padEnd'](widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}
