import { formatSize } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { BlobReader } from '../../files/upload.ts';
import { note } from '../../terminal/print.ts';
import type { TreeContent } from '../../trees/tree-source.ts';
import { cached } from '../cache.ts';
import { type Layer, listChanges, tooLarge } from './layer.ts';
import { type Origin, RootFileSystem } from './root-file-system.ts';

const MAX_NAMED = 3;

/** The tree that the layers make together. A layer that was listed before is read only if its files are wanted. */
export async function flatten(layers: Layer[]): Promise<TreeContent> {
  const fileSystem = new RootFileSystem();
  let bytes = 0;
  for (const layer of layers) {
    const changes = await cached(`layer ${layer.cacheKey}`, () => listChanges(layer));
    bytes += sumBy(changes, (change) => (change.kind === 'file' ? change.content.bytes : 0));
    if (bytes > LIMITS.imageBytes) throw tooLarge(`over ${formatSize(LIMITS.imageBytes)} of files`);
    fileSystem.applyLayer(changes);
  }
  const { entries, origins, notUtf8 } = fileSystem.flatten();
  if (notUtf8.length > 0) {
    const named = notUtf8.slice(0, MAX_NAMED).map((path) => JSON.stringify(path));
    note(
      `${notUtf8.length} of the image's names are not UTF-8 and are left out, such as ${named.join(', ')}.`,
    );
  }
  return { entries, readBlobs: blobReader(layers, origins) };
}

function blobReader(layers: Layer[], origins: Map<string, Origin>): BlobReader {
  return async function* (wanted) {
    const wantedOf = layers.map(() => new Map<number, string>());
    for (const hash of wanted) {
      const origin = origins.get(hash);
      if (origin) wantedOf[origin.layer]?.set(origin.index, hash);
    }
    for (const [at, layer] of layers.entries()) {
      const hashes = wantedOf[at];
      if (!hashes?.size) continue;
      let index = 0;
      for await (const change of layer.changes()) {
        const hash = hashes.get(index);
        if (hash && change.kind === 'file') yield { hash, chunks: change.content.chunks };
        hashes.delete(index++);
        if (hashes.size === 0) break;
      }
    }
  };
}
