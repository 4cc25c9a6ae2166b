import { cpSync, linkSync, lstatSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { note, pluralize } from '../terminal/print.ts';

/** This directory is never sent as an input, so that a later job does not mistake an old copy for data. */
export const REPLACED_DIR = '.intertie-replaced';
const MAX_NAMED = 3;

export interface Replaced {
  path: string;
  keptAs: string;
}

/** Backs up the user's own files that one fetch replaces, under their paths in a new directory. */
export class ReplacedFiles {
  readonly list: Replaced[] = [];
  #dir: string | undefined;

  constructor(private readonly root: string) {}

  /** A file is linked or copied, so that it stays in place until the output replaces it. A directory is moved. */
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

/** A hard link is cheaper than a copy, but fails across file systems and on those that do not support links. */
function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    cpSync(from, to, { preserveTimestamps: true, verbatimSymlinks: true });
  }
}
