import { hashAll } from '../files/hash-entries.ts';
import type { LocalEntry, LocalFile } from '../files/local-entry.ts';
import type { TreeSource } from './tree-source.ts';

/** A tree whose files are held in memory. */
export function generatedTree(path: string, label: string, entries: LocalEntry[]): TreeSource {
  const read: TreeSource['read'] = async () => {
    const { entryOf, ...blobs } = await hashAll(entries);
    return { ...blobs, entries: entries.map(entryOf) };
  };
  return { path, label, identity: undefined, read };
}

export function generatedProgram(path: string, content: string | Uint8Array): LocalFile {
  const source = Buffer.from(content);
  return { kind: 'file', path, bytes: source.length, executable: true, source };
}
