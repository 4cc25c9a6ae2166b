import { escapeControls } from '@intertie/common';

/** Null is shown as a dash in a table, and as nothing in CSV. */
export type Cell = string | number | null;

/** Results go to stdout. Peers and tasks choose some of the text, so control characters are always escaped. */
export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${escapeControls(line)}\n`).join(''));
}

/** Progress, warnings and errors go to stderr. */
export function note(...lines: string[]): void {
  const clearLine = process.stderr.isTTY ? '\r\x1b[K' : '';
  process.stderr.write(lines.map((line) => `${clearLine}${escapeControls(line)}\n`).join(''));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${escapeControls(JSON.stringify(value, null, 2), '\n')}\n`);
}

/** Prints a part of a long result without adding a line end. Resolves once the reader has room for more. */
export function printPart(text: string): Promise<void> {
  return writeRaw(process.stdout, Buffer.from(escapeControls(text, '\n')));
}

export function printLines(lines: string[]): Promise<void> {
  return printPart(`${lines.join('\n')}\n`);
}

/** After a write error this never resolves, because the stream's error handler ends the process. */
export function writeRaw(stream: NodeJS.WriteStream, data: Uint8Array): Promise<void> {
  return new Promise((resolve) => stream.write(data, (error) => error || resolve()));
}

/** A table whose headings are the keys of its rows. A column that is undefined in every row is left out. */
export function recordTable(rows: Record<string, Cell | undefined>[]): string[] {
  const header = Object.keys(rows[0] ?? {}).filter((heading) =>
    rows.some((row) => row[heading] !== undefined),
  );
  const cells = rows.map((row) => header.map((heading) => row[heading] ?? null));
  return rows.length > 0 ? table(header, cells) : [];
}

/** Lays out plain columns. The columns from the index `rightAlignFrom` on are aligned to the right. */
export function table(header: string[], rows: Cell[][], rightAlignFrom = header.length): string[] {
  const cells = [header, ...rows.map((row) => row.map((cell) => escapeControls(String(cell ?? '-'))))];
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell[column >= rightAlignFrom ? 'padStart' : 'padEnd'](widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function pluralize(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}
