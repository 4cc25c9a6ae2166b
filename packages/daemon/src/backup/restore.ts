import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { flush, ifMissing, SITE_FILES, UserError } from '@intertie/common';
import { type JobId, jobKey, Restoration, type RestorationReport, type Write } from '@intertie/core';
import { claimSpool } from '@intertie/execution';
import { BlobStores, CorruptError } from '@intertie/files';
import type { SiteId } from '@intertie/protocol';
import batch from 'it-batch';
import { KEY_FILE, loadToken } from '../config/secrets.ts';
import { hasMissingInputs, takesMissingOutputs } from '../jobs/results/missing-files.ts';
import { JobReader } from '../store/job-reader.ts';
import { Store } from '../store/store.ts';
import { TOKEN_FILES } from './format.ts';
import { checkBackup, readBackup } from './read.ts';
import { recountResults } from './recount.ts';

/** The configuration has this name until the restore is complete. It marks a directory where a restore may be retried. */
const PENDING_CONFIG = `${SITE_FILES.config}.restoring`;
const WRITES_PER_BATCH = 10_000;
const CLOCK_SLACK_MS = 60_000;
/** Each start takes the time in seconds as its epoch. A restore lasts this long, so that two never share an epoch. */
const MIN_RESTORE_MS = 1_000;
const SECRET_FILE_OPTIONS = { mode: 0o600, flush: true };

export interface Restored extends RestorationReport {
  name: string;
  peerId: string;
  madeAt: string;
  /** How many files were already corrupt in the spool when the backup was made. */
  damagedFiles: number;
  /** An error in intertie.toml that must be fixed before the site can start. */
  configProblem?: string;
}

/** Makes a site in `dir` from a backup. Nothing is written until the whole backup has been checked. */
export async function restoreSite(path: string, dir: string, revokeTokens: boolean): Promise<Restored> {
  const siteDir = resolve(dir);
  await refuseOccupied(siteDir);
  const { own, madeAt, hasFiles, self, name, spool, configProblem } = await checkBackup(path);
  const backedUpAt = Date.parse(madeAt);
  if (backedUpAt > Date.now() + CLOCK_SLACK_MS)
    throw new UserError(
      `${path} was made at ${madeAt}, which by this machine's clock is yet to come. Set the clock: a restored site numbers its work by it.`,
    );

  const nextEpoch = sleep(MIN_RESTORE_MS);
  await mkdir(siteDir, { recursive: true, mode: 0o700 });
  await writeFile(join(siteDir, PENDING_CONFIG), own[SITE_FILES.config], { flush: true });
  for (const file of [SITE_FILES.store, KEY_FILE, ...TOKEN_FILES])
    await rm(join(siteDir, file), { recursive: true, force: true });
  await writeFile(join(siteDir, KEY_FILE), own[KEY_FILE], SECRET_FILE_OPTIONS);
  // New tokens are made, because those in the backup may have leaked and been replaced since.
  for (const file of TOKEN_FILES) await loadToken(siteDir, file);

  const spoolDir = spool ?? siteDir;
  await claimSpool(spoolDir, `site ${self}`, 'Move it away, and restore again.');
  const blobStores = await BlobStores.open(spoolDir);
  const store = await Store.open(siteDir);
  try {
    const damagedFiles = await unpack(path, store, blobStores);
    if (!hasFiles) await writeAll(store, recountResults(store, blobStores));
    const report = await reconcileRecords(store, blobStores, { self, backedUpAt, revokeTokens });
    await Promise.all([flush(siteDir), nextEpoch]);
    await rename(join(siteDir, PENDING_CONFIG), join(siteDir, SITE_FILES.config));
    await flush(siteDir);
    return { name, peerId: self, madeAt, damagedFiles, configProblem, ...report };
  } finally {
    await store.close();
  }
}

async function refuseOccupied(dir: string): Promise<void> {
  const names = ((await readdir(dir).catch(ifMissing)) ?? []).filter((name) => name !== 'lost+found');
  if (names.includes(SITE_FILES.config))
    throw new UserError(
      `${dir} is a site already, and a restore never overwrites one. Move it away, or choose another --dir.`,
    );
  if (names.length > 0 && !names.includes(PENDING_CONFIG))
    throw new UserError(`${dir} is not empty. Choose a new or an empty directory with --dir.`);
}

/** Returns how many files were left out as damaged. */
async function unpack(path: string, store: Store, blobStores: BlobStores): Promise<number> {
  let damagedFiles = 0;
  await readBackup(path, async (part, bytes, chunks) => {
    if (part.kind === 'records') return store.writeRaw(JSON.parse(String(gunzipSync(await buffer(chunks)))));
    const blobStore =
      part.kind === 'input'
        ? blobStores.inputs({ kind: 'user', name: part.user })
        : blobStores.results(part.site);
    await blobStore.put({ hash: part.hash, bytes }, chunks).catch((error) => {
      if (!(error instanceof CorruptError)) throw error;
      damagedFiles++;
    });
  });
  for (const { blobStore } of await blobStores.own()) await blobStore.sync();
  return damagedFiles;
}

async function reconcileRecords(
  store: Store,
  blobStores: BlobStores,
  options: { self: SiteId; backedUpAt: number; revokeTokens: boolean },
): Promise<RestorationReport> {
  const stored = await store.loadOpenRecords();
  const reader = new JobReader(store);
  const lackingFiles = new Set<JobId>();
  for (const { id, work, takes } of stored.openJob.values()) {
    if (await hasMissingInputs(blobStores, work, stored.openInputs.get(jobKey(id)))) lackingFiles.add(id);
    else if (await takesMissingOutputs(reader, blobStores, takes)) lackingFiles.add(id);
  }
  const restoration = new Restoration(stored, { ...options, lackingFiles });
  await writeAll(store, restoration.writes());
  return restoration.report;
}

async function writeAll(store: Store, writes: Iterable<Write> | AsyncIterable<Write>): Promise<void> {
  for await (const group of batch(writes, WRITES_PER_BATCH)) await store.write(group);
}
