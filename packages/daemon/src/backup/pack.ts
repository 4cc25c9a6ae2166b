import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { HASH_CHARS, ifMissing, namesIn, sizeOf } from '@intertie/common';
import { STORE_FORMAT } from '@intertie/core';
import { type BlobStores, type ManifestCache, readChunks } from '@intertie/files';
import { pipe } from 'it-pipe';
import { pipelinePromise, Readable as TarInput } from 'streamx';
import { type Pack, pack } from 'tar-stream';
import type { Config } from '../config/schema.ts';
import { ReferencedFiles } from '../retention/referenced-files.ts';
import type { Snapshot, Store } from '../store/store.ts';
import {
  BACKUP_FORMAT,
  CHECKSUM_NAME,
  Checksum,
  type Chunks,
  HEADER_NAME,
  type Header,
  OWN_FILES,
} from './format.ts';

interface PackedSite {
  siteDir: string;
  /** These are the settings that the daemon is using, which may differ from the file. */
  config: Config;
  store: Store;
  blobStores: BlobStores;
  manifests: ManifestCache;
}

interface Entry {
  name: string;
  bytes: number;
  chunks: Chunks;
}

type Entries = AsyncIterable<Entry> | Iterable<Entry>;

/** Streams a backup of the site as it is now. The site keeps working meanwhile, but deletes no file. */
export function packSite(site: PackedSite, hasFiles: boolean): Readable {
  return archiveOf(entriesOf(site, hasFiles));
}

export function memoryEntry(name: string, content: string | Uint8Array): Entry {
  const bytes = Buffer.from(content);
  return { name, bytes: bytes.length, chunks: [bytes] };
}

/** Makes a tar archive that ends with a checksum. If the returned stream is destroyed, no more entries are read. */
export function archiveOf(entries: Entries): Readable {
  const tar = pack();
  pipe(entries, withChecksum, (source) => writeEntries(source, tar)).catch((error) => tar.destroy(error));
  return Readable.from(tar, { objectMode: false });
}

async function* withChecksum(entries: Entries): AsyncGenerator<Entry> {
  const checksum = new Checksum();
  for await (const { name, bytes, chunks } of entries)
    yield { name, bytes, chunks: checksum.add(name, bytes, chunks) };
  yield memoryEntry(CHECKSUM_NAME, checksum.text());
}

async function writeEntries(entries: Entries, tar: Pack): Promise<void> {
  for await (const { name, bytes, chunks } of entries)
    await pipelinePromise(TarInput.from(chunks), tar.entry({ name, size: bytes, mode: 0o600 }));
  tar.finalize();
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
      inForce: { name: site.config.name, spool: site.config.backend.spool },
    };
    yield memoryEntry(HEADER_NAME, `${JSON.stringify(header)}\n`);
    for (const file of OWN_FILES) {
      const content = await readFile(join(site.siteDir, file)).catch(ifMissing);
      if (content) yield memoryEntry(`site/${file}`, content);
    }
    let pages = 0;
    for await (const page of snapshot.rawPages())
      yield memoryEntry(`store/${++pages}.json.gz`, await promisify(gzip)(JSON.stringify(page)));
    // A site that has never run gets one empty page, because a backup with no pages counts as damaged.
    if (pages === 0) yield memoryEntry('store/1.json.gz', await promisify(gzip)('[]'));
    if (hasFiles) yield* filesOf(site, snapshot);
  } finally {
    unfreeze?.();
    await snapshot.close();
  }
}

async function* filesOf({ blobStores, manifests }: PackedSite, snapshot: Snapshot): AsyncGenerator<Entry> {
  const referenced = new ReferencedFiles(blobStores, manifests);
  await referenced.addJobsOf(snapshot);
  for (const own of await blobStores.own()) {
    const folder = 'user' in own ? `inputs/${own.user}` : `results/${own.site}`;
    for await (const hash of namesIn(own.blobStore.dir)) {
      if (hash.length !== HASH_CHARS || !referenced.includes(own.blobStore, hash)) continue;
      const path = own.blobStore.pathOf(hash);
      yield { name: `${folder}/${hash}`, bytes: (await sizeOf(path)) ?? 0, chunks: readChunks(path) };
    }
  }
}
