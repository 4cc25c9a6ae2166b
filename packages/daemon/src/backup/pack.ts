import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { HASH_CHARS, ifMissing, namesIn, sizeOf } from '@intertie/common';
import { STORE_FORMAT } from '@intertie/core';
import type { BlobStores, ManifestCache } from '@intertie/files';
import { readChunks } from '@intertie/files';
import { pack } from 'tar-stream';
import type { Config } from '../config/schema.ts';
import { ReferencedFiles } from '../retention/referenced-files.ts';
import type { Snapshot, Store } from '../store/store.ts';
import {
  BACKUP_FORMAT,
  type Chunks,
  HEADER_NAME,
  type Header,
  OWN_FILES,
  SEAL_NAME,
  Seal,
} from './format.ts';

export interface PackedSite {
  siteDir: string;
  inForce: Config;
  store: Store;
  blobStores: BlobStores;
  manifests: ManifestCache;
}

export interface Entry {
  name: string;
  bytes: number;
  chunks: Chunks;
}

/** A backup of the site as it stands now. The site works on meanwhile, but deletes no file. */
export function packSite(site: PackedSite, hasFiles: boolean): Readable {
  return archiveOf(entriesOf(site, hasFiles));
}

export function memoryEntry(name: string, content: string | Uint8Array): Entry {
  const bytes = Buffer.from(content);
  return { name, bytes: bytes.length, chunks: [bytes] };
}

/** Seals the entries. If its reader goes away, they are read no further. */
export function archiveOf(entries: AsyncIterable<Entry> | Iterable<Entry>): Readable {
  const [tar, output, seal] = [pack(), new PassThrough(), new Seal()];
  const add = ({ name, bytes, chunks }: Entry): Promise<void> =>
    pipeline(chunks, tar.entry({ name, size: bytes, mode: 0o600 }) as unknown as NodeJS.WritableStream);
  const fill = async (): Promise<void> => {
    for await (const { name, bytes, chunks } of entries)
      await add({ name, bytes, chunks: seal.over(name, bytes, chunks) });
    await add(memoryEntry(SEAL_NAME, seal.text()));
    tar.finalize();
  };
  Promise.all([fill(), pipeline(tar as unknown as NodeJS.ReadableStream, output)]).catch((error) =>
    output.destroy(error),
  );
  return output;
}

async function* entriesOf(site: PackedSite, hasFiles: boolean): AsyncGenerator<Entry> {
  const snapshot = site.store.snapshot();
  const unfreeze = hasFiles ? site.blobStores.pins.freeze() : undefined;
  try {
    const header: Header = {
      format: BACKUP_FORMAT,
      storeFormat: STORE_FORMAT,
      madeAt: new Date().toISOString(),
      hasFiles,
      inForce: { name: site.inForce.name, spool: site.inForce.backend.spool },
    };
    yield memoryEntry(HEADER_NAME, `${JSON.stringify(header)}\n`);
    for (const file of OWN_FILES) {
      const content = await readFile(join(site.siteDir, file)).catch(ifMissing);
      if (content) yield memoryEntry(`site/${file}`, content);
    }
    let pages = 0;
    for await (const page of snapshot.rawPages())
      yield memoryEntry(`store/${++pages}.json.gz`, await promisify(gzip)(JSON.stringify(page)));
    // A site that has never run has an empty store, which is not the same as none.
    if (pages === 0) yield memoryEntry('store/1.json.gz', await promisify(gzip)('[]'));
    if (hasFiles) yield* filesOf(site, snapshot);
  } finally {
    unfreeze?.();
    await snapshot.close();
  }
}

async function* filesOf({ blobStores, manifests }: PackedSite, snapshot: Snapshot): AsyncGenerator<Entry> {
  const named = await ReferencedFiles.of(snapshot, blobStores, manifests);
  for (const own of await blobStores.own()) {
    const folder = 'user' in own ? `inputs/${own.user}` : `results/${own.site}`;
    for await (const hash of namesIn(own.blobStore.dir)) {
      if (hash.length !== HASH_CHARS || !named.includes(own.blobStore, hash)) continue;
      const path = own.blobStore.pathOf(hash);
      yield { name: `${folder}/${hash}`, bytes: (await sizeOf(path)) ?? 0, chunks: readChunks(path) };
    }
  }
}
