import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { open, rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { flush } from '@intertie/common';
import { BlobStores, ManifestCache } from '@intertie/files';
import { pipe } from 'it-pipe';
import { loadConfig } from '../config/load.ts';
import { loadToken } from '../config/secrets.ts';
import { Store } from '../store/store.ts';
import { packSite } from './pack.ts';
import { type BackupContents, checkBackup } from './read.ts';

/** The file gets its final name only after it has been flushed to disk, read back and verified. */
export async function saveBackup(
  path: string,
  download: () => Promise<AsyncIterable<Uint8Array>>,
): Promise<BackupContents> {
  const partial = `${path}.${randomBytes(4).toString('hex')}.partial`;
  const file = await open(partial, 'wx', 0o600);
  const discard = (): void => rmSync(partial, { force: true });
  process.once('exit', discard);
  try {
    await pipe(await download(), (chunks) => writeFile(file, chunks));
    await file.sync();
    const contents = await checkBackup(partial);
    await rename(partial, path);
    await flush(dirname(path));
    return contents;
  } finally {
    await file.close();
    discard();
    process.off('exit', discard);
  }
}

/** The backup holds the store's lock, so no daemon can start meanwhile. */
export async function backUpStoppedSite(
  dir: string,
  path: string,
  hasFiles: boolean,
): Promise<BackupContents> {
  const siteDir = resolve(dir);
  const config = await loadConfig(siteDir);
  const store = await Store.open(siteDir);
  try {
    await loadToken(siteDir);
    const blobStores = BlobStores.at(config.backend.spool ?? siteDir);
    return await saveBackup(path, async () =>
      packSite({ siteDir, config, store, blobStores, manifests: new ManifestCache() }, hasFiles),
    );
  } finally {
    await store.close();
  }
}
