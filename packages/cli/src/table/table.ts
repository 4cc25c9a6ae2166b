// Turns a sample sheet into tasks. Each gets only the cells that the job names, since the others may be private.
import { posix } from 'node:path';
import { type Cell, cellsSchema, fillIn, LIMITS, PLACEHOLDER, pathProblem } from '@intertie/protocol';
import { partition, uniq } from 'es-toolkit';
import { UsageError } from '../process/errors.ts';
import { absolutePathOf } from '../trees/carry.ts';
import { columnName, sheetError } from './csv.ts';
import { readSheet, type Sheet } from './sheet.ts';

const SHOWN_COLUMNS = 40;

/** Awk, JSON, brace expansion and regular expressions put other things than a name between braces. */
const NAME = /^[\p{L}_](?:[.-]?[\p{L}\p{M}\p{N}_])*$/u;

/** The texts of a job in which a column may be named. */
export type Templates = Record<'words' | 'env' | 'in' | 'out' | 'carry', string[]>;

export class Table {
  /** The columns that the job uses. The first is the best for telling the rows apart. */
  readonly columns: string[];
  readonly rows: { line: number; cells: Cell[] }[];

  static async read(path: string, templates: Templates): Promise<Table> {
    const named = Object.values(templates).flat().flatMap(namesIn);
    return new Table(await readSheet(path, new Set(named)), templates);
  }

  constructor(
    private readonly sheet: Sheet,
    templates: Templates,
  ) {
    const named = new Set(Object.values(templates).flat().flatMap(namesIn));
    for (const name of named) this.#checkName(name);
    const used = [...sheet.columns.entries()].filter(([, column]) => column !== '' && named.has(column));
    if (used.length === 0)
      throw new UsageError(
        `The job names no column of ${sheet.path}, so all its tasks would be the same. Write {COLUMN} in the command, a script's arguments, --env, --in or --out. ${this.#listing()}`,
      );
    const isUnique = ([at]: [number, string]): boolean =>
      new Set(sheet.rows.map(({ cells }) => cells[at])).size === sheet.rows.length;
    const ordered = partition(used, isUnique).flat();
    const pathColumns = [...templates.in, ...templates.out]
      .map((text) => /^\{([^{}]+)\}/.exec(text)?.[1] ?? '')
      .map(columnName);
    const here = [process.cwd(), posix.resolve(absolutePathOf('.'))];
    const textOf = (column: string, text = ''): string =>
      pathColumns.includes(column) ? relativeIfBeneath(here, text) : text;
    this.columns = ordered.map(([, column]) => column);
    this.rows = sheet.rows.map(({ line, cells }) => ({
      line,
      cells: ordered.map(([at, column]) => ({ column, text: textOf(column, cells[at]) })),
    }));
    for (const [position, { cells }] of this.rows.entries()) this.#checkCells(position, cells);
    for (const option of ['in', 'out', 'carry'] as const)
      for (const template of templates[option]) this.#checkPaths(`--${option}`, template);
  }

  /** Rewrites a text as a host reads it. A host undoes the escape only for "index" and the columns that it is sent. */
  template(text: string): string {
    return text.replace(PLACEHOLDER, (whole, doubled: string | undefined, single: string) => {
      const name = columnName(doubled ?? single);
      const isSent = this.columns.includes(name);
      if (doubled === undefined) return isSent ? `{${name}}` : whole;
      if (name === 'index' || this.columns.includes(doubled)) return whole;
      return this.sheet.columns.includes(name) || this.#looksLikeColumn(name) ? `{${doubled}}` : whole;
    });
  }

  /** The paths that a --carry gives for all the rows together. */
  carried(template: string): string[] {
    const rewritten = this.template(template);
    const paths = uniq(this.rows.map((row, position) => fillIn(rewritten, position + 1, row)));
    if (paths.length <= LIMITS.mounts) return paths;
    throw new UsageError(
      `--carry ${JSON.stringify(template)} gives ${paths.length} paths, and the limit is ${LIMITS.mounts}. Carry the directories that hold them, or submit from a directory above them and use --in.`,
    );
  }

  /** An error about the row at this position. */
  errorAt(position: number, text: string): Error {
    return sheetError(this.sheet.path, this.rows[position]?.line ?? 0, text);
  }

  /** Throws if two rows would write one file. A path that is the same for all rows is left to `fetch --per-task`. */
  checkOutputs(templates: string[]): void {
    for (const template of templates) {
      if (!namesIn(template).some((name) => this.columns.includes(name))) continue;
      const lines = new Map<string, number>();
      for (const [position, { line, cells }] of this.rows.entries()) {
        const path = posix.normalize(fillIn(template, position + 1, { cells }));
        if (lines.has(path))
          throw this.errorAt(
            position,
            `This row and that on line ${lines.get(path)} would both write ${JSON.stringify(path)}. Put another column or {index} in that name. If it is a directory that they share, give --out the files in it.`,
          );
        lines.set(path, line);
      }
    }
  }

  /** Throws if a cell would lead a file that the command writes out of the directory that the user typed. */
  checkWritten(templates: string[]): void {
    for (const names of templates.map(namesIn))
      for (const [position, { cells }] of this.rows.entries()) {
        const cell = cells.find(
          ({ column, text }) => names.includes(column) && text.split('/').includes('..'),
        );
        if (cell)
          throw this.errorAt(
            position,
            `The command writes a file named by {${cell.column}}, and ${JSON.stringify(cell.text)} leads out through "..". Change that cell.`,
          );
      }
  }

  #checkName(name: string): void {
    const { path, columns } = this.sheet;
    if (name === 'index' && columns.includes(name))
      throw new UsageError(
        `{index} is the number of a task, and ${path} has a column of that name too. Rename the column.`,
      );
    if (name !== 'index' && !columns.includes(name) && this.#looksLikeColumn(name))
      throw new UsageError(
        `${path} has no column ${JSON.stringify(name)}. ${this.#listing()} To pass on the braces themselves, write {{${name}}}.`,
      );
  }

  /** Several words are awk's, as in {print NR}, unless they share a word with the name of a column. */
  #looksLikeColumn(name: string): boolean {
    const wordsOf = (text: string): string[] => text.toLowerCase().split(/[ _.-]/);
    if (NAME.test(name)) return true;
    if (!name.split(' ').every((word) => /^[\p{L}\p{N}_()]+$/u.test(word)) || !/^\p{L}/u.test(name))
      return false;
    const words = wordsOf(name);
    return words[0] !== 'print' && this.sheet.columns.flatMap(wordsOf).some((word) => words.includes(word));
  }

  #listing(): string {
    const names = this.sheet.columns.filter(Boolean);
    const shown = names.slice(0, SHOWN_COLUMNS).map((name) => JSON.stringify(name.slice(0, 80)));
    const more = names.length > SHOWN_COLUMNS ? ` and ${names.length - SHOWN_COLUMNS} more` : '';
    const cure = names.some(isGarbled) ? ' It is not in UTF-8, so save it as "CSV UTF-8".' : '';
    const hint = names.length === 1 ? ' If that is a title or a comment, remove its line.' : '';
    return `Its columns are ${shown.join(', ')}${more}.${cure}${hint}`;
  }

  #checkCells(position: number, cells: Cell[]): void {
    const garbled = cells.find(({ text }) => isGarbled(text));
    if (garbled)
      throw this.errorAt(
        position,
        `The cell in ${garbled.column} is not in UTF-8. Save the sheet as "CSV UTF-8".`,
      );
    const [issue] = cellsSchema.safeParse(cells).error?.issues ?? [];
    if (issue)
      throw this.errorAt(
        position,
        `The cells that the job uses are past a limit (${issue.message}). Put them in a file, and send that with --in.`,
      );
  }

  #checkPaths(option: string, template: string): void {
    const names = namesIn(template);
    if (!names.some((name) => this.columns.includes(name))) return;
    const rewritten = this.template(template);
    for (const [position, { cells }] of this.rows.entries()) {
      const refuse = (text: string): Error =>
        this.errorAt(position, `${option} ${JSON.stringify(template)} ${text}`);
      const empty = cells.find(({ column, text }) => names.includes(column) && text.trim() === '');
      if (empty)
        throw refuse(`needs the cell in ${empty.column}, which is empty. Fill it in, or remove the row.`);
      const path = fillIn(rewritten, position + 1, { cells });
      if (option === '--carry') {
        if (path.startsWith('/') || !template.startsWith('{')) continue;
        throw refuse(
          `is ${JSON.stringify(path)}, which tasks would not find. Make it absolute, or use --in.`,
        );
      }
      if (option === '--in' && path.startsWith('/'))
        throw refuse(
          `is ${JSON.stringify(path)}, which is outside this directory. Give --carry in place of that --in, or submit from a directory that holds the files.`,
        );
      const parts = path.split('/').filter((part, at) => part !== '.' && (part !== '' || at === 0));
      const problem = parts.length === 0 ? 'names the whole directory' : pathProblem(parts.join('/'));
      if (problem)
        throw refuse(`is ${JSON.stringify(path)}, which ${problem}. Give a path beneath this directory.`);
    }
  }
}

/** A task has its inputs beneath its own directory, so the command must get the relative path too. */
function relativeIfBeneath(directories: string[], path: string): string {
  const directory = directories.find((each) => `${path}/`.startsWith(`${each}/`));
  if (directory === undefined) return path;
  const relative = path.slice(directory.length).replace(/^\/+/, '');
  return relative.startsWith('-') ? `./${relative}` : relative || '.';
}

function namesIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, , name]) => (name ? columnName(name) : []));
}

/** Decoding puts this character in the place of bytes that are not UTF-8. */
function isGarbled(text: string): boolean {
  return text.includes('\uFFFD');
}
