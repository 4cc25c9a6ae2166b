import { memoize } from 'es-toolkit';
import type { FileVersion } from './file-version.ts';
import { CacheRecord } from './user-cache.ts';

/** An index keeps this many files that the latest submission did not name, since other jobs may name them. */
const MAX_UNUSED_FILES = 20_000;

type Row = [path: string, stamp: string, hash: string];

/**
 * The hashes of the files that have been sent from one directory, so that unchanged ones are not read again. Private
 * keys are never added, so a file that the index knows need not be searched for one either.
 */
export class FileIndex {
  readonly #record: CacheRecord<Row[]>;
  #earlier: Map<string, Row> | undefined;
  readonly #used = new Map<string, Row>();
  #hasChanged = false;

  constructor(root: string) {
    this.#record = new CacheRecord(`files 1 ${root}`);
  }

  hashOf(path: string, version: Pick<FileVersion, 'stamp'> | undefined): string | undefined {
    this.#earlier ??= new Map(this.#record.read()?.map((row) => [row[0], row]));
    const row = this.#used.get(path) ?? this.#earlier.get(path);
    if (!row || row[1] !== version?.stamp) return undefined;
    this.#used.set(path, row);
    return row[2];
  }

  /** The file must have been read after its version had settled. */
  add(path: string, { stamp }: Pick<FileVersion, 'stamp'>, hash: string): void {
    this.#used.set(path, [path, stamp, hash]);
    this.#hasChanged = true;
  }

  save(): void {
    if (!this.#hasChanged) return;
    const unused = [...(this.#earlier?.values() ?? [])].filter(([path]) => !this.#used.has(path));
    this.#record.write([...this.#used.values(), ...unused.slice(0, MAX_UNUSED_FILES)]);
    this.#hasChanged = false;
  }

  discard(): void {
    this.#record.remove();
  }
}

const indexAt = memoize((directory: string) => new FileIndex(directory));

/** The index of the directory that the job is submitted from. */
export function indexOfInputs(): FileIndex {
  return indexAt(process.cwd());
}
