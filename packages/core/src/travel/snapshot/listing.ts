import { isWithin } from '../rules/path-rules.ts';
import type { Snapshot, SnapshotEntry } from './snapshot.ts';

/** The entries of one directory, by name. */
export type Entries = Map<string, SnapshotEntry>;

export function splitPath(path: string): [dir: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, slash) || '/', path.slice(slash + 1)];
}

export function childPath(dir: string, name: string): string {
  return dir === '/' ? `/${name}` : `${dir}/${name}`;
}

/** The entries of a tree. Each directory is kept as one line of JSON, which takes a fraction of the memory of objects. */
export class Listing {
  readonly #lines = new Map<string, string>();
  readonly #opened = new Map<string, Entries>();

  static fromLines(lines: Iterable<string>): Listing {
    const listing = new Listing();
    // JSON has no tab of its own.
    for (const line of lines) listing.#lines.set(JSON.parse(line.slice(0, line.indexOf('\t'))), line);
    return listing;
  }

  lines(): Iterable<string> {
    return this.#lines.values();
  }

  set(dir: string, entries: Entries): void {
    const rows = [...entries].sort(([a], [b]) => (a < b ? -1 : 1)).map(rowOf);
    this.#lines.set(dir, [JSON.stringify(dir), JSON.stringify(rows)].join('\t'));
    this.#opened.delete(dir);
  }

  entriesIn(dir: string): Entries {
    const entries = this.#opened.get(dir) ?? entriesOf(this.#lines.get(dir));
    this.#opened.set(dir, entries);
    return entries;
  }

  entryAt(path: string): SnapshotEntry | undefined {
    const [dir, name] = splitPath(path);
    return this.entriesIn(dir).get(name);
  }

  /** A change to the entries counts only once they are `set` again. */
  *directories(): Generator<[string, Entries]> {
    for (const [dir, line] of this.#lines) yield [dir, entriesOf(line)];
  }

  *[Symbol.iterator](): Generator<[string, SnapshotEntry]> {
    for (const [dir, entries] of this.directories())
      for (const [name, entry] of entries) yield [childPath(dir, name), entry];
  }
}

type Row = [
  name: string,
  type: SnapshotEntry['type'],
  mode: number,
  bytes: number,
  mtimeUs: number,
  version: string,
  isComplete: boolean,
  rest: Partial<SnapshotEntry>,
];

function rowOf([name, entry]: [string, SnapshotEntry]): Row {
  const { type, mode, bytes, mtimeUs, version, isComplete, ...rest } = entry;
  return [name, type, mode, bytes, mtimeUs, version, isComplete, rest];
}

function entriesOf(line = '\t[]'): Entries {
  const rows: Row[] = JSON.parse(line.slice(line.indexOf('\t')));
  return new Map(
    rows.map(([name, type, mode, bytes, mtimeUs, version, isComplete, rest]) => [
      name,
      { type, mode, bytes, mtimeUs, version, isComplete, ...rest },
    ]),
  );
}

/** `listingOf` is given the position of a mount, or the number of mounts for the directories that lie above them. */
export function snapshotOf(
  fields: Pick<Snapshot, 'takenAt' | 'sites' | 'mounts'>,
  listingOf: (position: number) => Listing,
): Snapshot {
  const tops = [...fields.mounts.map(({ path }) => path), '/'];
  const innermostFirst = [...tops.entries()].sort(([, a], [, b]) => b.length - a.length);
  const around = (path: string): number[] =>
    innermostFirst.flatMap(([position, top]) => (isWithin(top, path) ? position : []));
  return {
    ...fields,
    entryAt(path: string): SnapshotEntry | undefined {
      const [innermost = 0] = around(path);
      return listingOf(innermost).entryAt(path) ?? listingOf(fields.mounts.length).entryAt(path);
    },
    namesIn(dir: string): string[] {
      const [innermost = 0] = around(dir);
      const names = [innermost, fields.mounts.length].flatMap((at) => [
        ...listingOf(at).entriesIn(dir).keys(),
      ]);
      return [...new Set(names)];
    },
  };
}
