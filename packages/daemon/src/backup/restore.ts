import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { decodeText, SITE_FILES, UserError } from '@intertie/api';
import {
  type JobId,
  jobKey,
  type OpenRecords,
  Restoration,
  type RestorationReport,
  type Write,
} from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { privateKeyFromProtobuf } from '@libp2p/crypto/keys';
import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import { claimSpool } from '../backends/task/spool-owner.ts';
import { parseConfig } from '../config/load.ts';
import { KEY_FILE, loadToken } from '../config/secrets.ts';
import { siteIdOf } from '../network/node.ts';
import { flush, ifMissing } from '../staging/disk.ts';
import { CorruptError } from '../staging/shelf.ts';
import { Shelves } from '../staging/shelves.ts';
import { STORE_DIR } from '../store/opening.ts';
import { Store } from '../store/store.ts';
import { checkBackup, readBackup } from './read.ts';

/** The configuration, until all else is in place. It also marks a directory in which a restore may begin again. */
const PENDING_CONFIG = `${SITE_FILES.config}.restoring`;
const WRITES_PER_BATCH = 10_000;
const CLOCK_SLACK_MS = 60_000;

export interface Restored extends RestorationReport {
  name: string;
  peerId: string;
  madeAt: string;
  /** Those that had gone bad in the spool before the backup was made. */
  damagedFiles: number;
}

/** Makes a site in `dir` from a backup. Nothing is written until the whole backup has been checked. */
export async function restoreSite(path: string, dir: string, revokeTokens: boolean): Promise<Restored> {
  const siteDir = resolve(dir);
  await refuseOccupied(siteDir);
  const { own, madeAt } = await checkBackup(path);
  const backedUpAt = Date.parse(madeAt);
  if (backedUpAt > Date.now() + CLOCK_SLACK_MS)
    throw new UserError(
      `${path} was made at ${madeAt}, which by this machine's clock is yet to come. Set the clock: a restored site numbers its work by it.`,
    );
  const config = parseConfig(decodeText(own[SITE_FILES.config]), `The ${SITE_FILES.config} in ${path}`);
  const self = siteIdOf(peerIdFromPrivateKey(privateKeyFromProtobuf(own[KEY_FILE])));

  await mkdir(siteDir, { recursive: true, mode: 0o700 });
  await writeFile(join(siteDir, PENDING_CONFIG), own[SITE_FILES.config], { flush: true });
  for (const name of [STORE_DIR, KEY_FILE, SITE_FILES.token])
    await rm(join(siteDir, name), { recursive: true, force: true });
  for (const name of revokeTokens ? ([KEY_FILE] as const) : ([KEY_FILE, SITE_FILES.token] as const))
    await writeFile(join(siteDir, name), own[name], { mode: 0o600, flush: true });
  await loadToken(siteDir);

  const spoolDir = config.backend.spool ?? siteDir;
  await claimSpool(spoolDir, `site ${self}`, 'Move it away, and restore again.');
  const shelves = await Shelves.open(spoolDir);
  const store = await Store.open(siteDir);
  try {
    const damagedFiles = await unpack(path, store, shelves);
    const report = await makeSafe(store, shelves, { self, backedUpAt, revokeTokens });
    await flush(siteDir);
    await rename(join(siteDir, PENDING_CONFIG), join(siteDir, SITE_FILES.config));
    await flush(siteDir);
    return { name: config.name, peerId: self, madeAt, damagedFiles, ...report };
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
async function unpack(path: string, store: Store, shelves: Shelves): Promise<number> {
  let damagedFiles = 0;
  await readBackup(path, async (part, bytes, chunks) => {
    if (part.kind === 'records') return store.writeRaw(JSON.parse(String(gunzipSync(await buffer(chunks)))));
    const shelf =
      part.kind === 'input' ? shelves.inputs({ kind: 'user', name: part.user }) : shelves.results(part.site);
    await shelf.put({ hash: part.hash, bytes }, chunks).catch((error) => {
      if (!(error instanceof CorruptError)) throw error;
      damagedFiles++;
    });
  });
  for (const { shelf } of await shelves.own()) await shelf.sync();
  return damagedFiles;
}

async function makeSafe(
  store: Store,
  shelves: Shelves,
  terms: { self: SiteId; backedUpAt: number; revokeTokens: boolean },
): Promise<RestorationReport> {
  const stored = await store.loadOpenRecords();
  const restoration = new Restoration(stored, {
    ...terms,
    lackingFiles: await jobsLackingFiles(stored, shelves),
  });
  const batch: Write[] = [];
  for (const write of restoration.writes())
    if (batch.push(write) === WRITES_PER_BATCH) await store.write(batch.splice(0));
  await store.write(batch);
  return restoration.report;
}

/** A job's files are all there or all gone, so its lists of them tell. */
async function jobsLackingFiles({ openJob, openInputs }: OpenRecords, shelves: Shelves): Promise<Set<JobId>> {
  const lacking = new Set<JobId>();
  for (const { id, work } of openJob.values()) {
    const lists = [work, ...(openInputs.get(jobKey(id)) ?? [])].flatMap(
      ({ inputs }) => inputs?.manifest ?? [],
    );
    if ((await shelves.inputs({ kind: 'user', name: work.owner }).lacking(lists)).length > 0) lacking.add(id);
  }
  return lacking;
}
