import { hash } from 'node:crypto';
import { FileIndex } from '../../files/file-index.ts';

const NO_STAMP = { stamp: '' };
const KEY_BYTES = 15;

/** A tree's file index, with a digest in the place of each path and version, which takes less memory. */
export class KnownHashes {
  readonly index: FileIndex;

  constructor(top: string) {
    this.index = new FileIndex(`snapshot ${top}`);
  }

  get(path: string, version: string): string | undefined {
    return this.index.hashOf(keyOf(path, version), NO_STAMP);
  }

  set(path: string, version: string, contentHash: string): void {
    this.index.add(keyOf(path, version), NO_STAMP, contentHash);
  }
}

function keyOf(path: string, version: string): string {
  return hash('sha256', `${version} ${path}`, 'buffer').toString('base64', 0, KEY_BYTES);
}
