import { cpSync, linkSync, lstatSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { note, pluralize } from '../terminal/print.ts';

/** Hidden and never sent as an input, so that a later run does not take an old copy for data. */
export const REPLACED_DIR = '.intertie-replaced';
const MAX_NAMED = 3;

export interface Replaced {
  path: string;
  keptAs: string;
}

/** Keeps the user's own files that one fetch replaces, at their paths in a new directory. */
export class ReplacedFiles {
  readonly list: Replaced[] = [];
  #dir: string | undefined;

  constructor(private readonly root: string) {}

  /** A file stays where it is too, until its successor is renamed over it. A directory is moved. */
  keep(path: string): void {
    if (this.#dir === undefined) {
      mkdirSync(join(this.root, REPLACED_DIR), { recursive: true });
      const date = new Date().toISOString().replace(/:|\.\d+/g, '');
      this.#dir = mkdtempSync(join(this.root, REPLACED_DIR, `${date}-`));
    }
    const [from, to] = [join(this.root, path), join(this.#dir, path)];
    mkdirSync(dirname(to), { recursive: true });
    if (lstatSync(from).isDirectory()) renameSync(from, to);
    else linkOrCopy(from, to);
    this.list.push({ path, keptAs: relative('.', to) });
  }

  report(): void {
    if (this.#dir === undefined) return;
    const names = this.list.slice(0, MAX_NAMED).map(({ path }) => JSON.stringify(path));
    const more = this.list.length > MAX_NAMED ? ', ...' : '';
    note(
      `Outputs replaced ${pluralize(this.list.length, 'file')} of yours (${names.join(', ')}${more}). What was there is kept in ${relative('.', this.#dir)}`,
    );
  }
}

/** Not every file system has hard links, and none crosses to another. */
function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    cpSync(from, to, { preserveTimestamps: true, verbatimSymlinks: true });
  }
}
