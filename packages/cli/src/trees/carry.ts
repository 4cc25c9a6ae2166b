import { type BigIntStats, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { microsecondsOf } from '@intertie/common';
import { TREE_ROOT } from '@intertie/protocol';
import type { LocalEntry } from '../files/gather.ts';
import { hashAll } from '../files/upload.ts';
import type { TreeSource } from './tree-source.ts';

export interface CarriedPath {
  path: string;
  /** What asked for it, such as "--conda bio". */
  label: string;
  /** Whether to leave out what lies at this real path, with all beneath it. */
  skips?(path: string): boolean;
}

export interface CarriedTree extends TreeSource {
  /** Its regular files. The `source` of each is its real path. */
  files: { source: string; bytes: number; executable: boolean }[];
}

/** The trees that show tasks these paths as they are here. */
export async function carry(paths: CarriedPath[]): Promise<CarriedTree[]> {
  return paths.map(({ path, label, skips }) => {
    const entries: LocalEntry[] = [];
    const add = (source: string, at: string): void => {
      if (skips?.(source)) return;
      const stats: BigIntStats = lstatSync(source, { bigint: true });
      const common = { path: at, mode: Number(stats.mode) & 0o777, mtimeUs: microsecondsOf(stats.mtimeNs) };
      if (stats.isSymbolicLink()) entries.push({ kind: 'link', target: readlinkSync(source), ...common });
      if (stats.isFile()) {
        const executable = (common.mode & 0o100) !== 0;
        entries.push({ kind: 'file', source, bytes: Number(stats.size), executable, ...common });
      }
      if (!stats.isDirectory()) return;
      entries.push({ kind: 'directory', ...common });
      for (const name of readdirSync(source)) add(`${source}/${name}`, `${at}/${name}`);
    };
    add(realpathSync(path), TREE_ROOT);
    const read: TreeSource['read'] = async () => {
      const { entryOf, readBlobs } = await hashAll(entries);
      return { entries: entries.map(entryOf), readBlobs };
    };
    const files = entries.flatMap((entry) =>
      entry.kind === 'file' ? { ...entry, source: String(entry.source) } : [],
    );
    return { path: resolve(path), label, identity: undefined, read, files };
  });
}
