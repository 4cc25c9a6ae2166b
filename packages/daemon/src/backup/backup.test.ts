import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { STORE_FORMAT } from '@intertie/core';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { initSite } from '../config/init.ts';
import { BACKUP_FORMAT, HEADER_NAME } from './format.ts';
import { archiveOf, memoryEntry } from './pack.ts';
import { restoreSite } from './restore.ts';
import { backUpStoppedSite, saveBackup } from './save.ts';

async function backedUp() {
  const root = scratchDir();
  const [site, file, target] = ['site', 'site.tar', 'new'].map((name) => join(root, name));
  const peerId = await initSite(site, { name: 'physics' });
  writeFileSync(join(site, 'metrics.token'), 'the token of a scraper');
  await backUpStoppedSite(site, file, true);
  return { root, site, file, target, peerId, bytes: readFileSync(file) };
}

function header(changes) {
  const sound = {
    format: BACKUP_FORMAT,
    storeFormat: STORE_FORMAT,
    madeAt: new Date(),
    hasFiles: true,
    inForce: { name: 'physics' },
  };
  return memoryEntry(HEADER_NAME, JSON.stringify({ ...sound, ...changes }));
}

test('a stopped site is restored with its identity, new tokens and private secrets, and overwrites nothing', async () => {
  const { root, site, file, target, peerId } = await backedUp();
  await expect(restoreSite(file, site, false)).rejects.toThrow(/is a site already/);
  await expect(restoreSite(file, root, false)).rejects.toThrow(/is not empty/);

  // This is the state that a killed restore leaves behind.
  mkdirSync(join(target, 'store'), { recursive: true });
  for (const name of ['intertie.toml.restoring', 'store/CURRENT', 'gateway.key'])
    writeFileSync(join(target, name), 'x');
  expect(await restoreSite(file, target, false)).toMatchObject({ name: 'physics', peerId });
  const isAsBefore = (name) => readFileSync(join(target, name)).equals(readFileSync(join(site, name)));
  expect(['intertie.toml', 'gateway.key', 'admin.token', 'metrics.token'].filter(isAsBefore)).toEqual([
    'intertie.toml',
    'gateway.key',
  ]);
  for (const path of [file, join(target, 'gateway.key'), join(target, 'admin.token')])
    expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a backup that is cut short or changed anywhere is refused, and nothing is written', async () => {
  const { file, target, bytes } = await backedUp();
  const checksumEnd = bytes.lastIndexOf('\n');
  const flipped = (at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
  const cases = [
    ...Array.from({ length: Math.floor(checksumEnd / 256) }, (_, step) => bytes.subarray(0, 256 * step)),
    ...['physics', 'site/gateway.key', '\x1f', 'hasFiles'].map((text) => flipped(bytes.indexOf(text))),
    flipped(checksumEnd - 1),
    gzipSync(bytes),
    Buffer.from('name = "physics"\n'.repeat(100)),
  ];
  for (const content of cases) {
    writeFileSync(file, content);
    await expect(restoreSite(file, target, false)).rejects.toThrow(/is damaged: |is not a file that/);
  }
  expect(existsSync(target)).toBe(false);
});

test.each([
  ...['../outside', '/outside', 'site/../../outside', `inputs/../${'0'.repeat(64)}`, 'results/x/y'].map(
    (name) => [name, [header(), memoryEntry(name, 'x')], /which no backup does/],
  ),
  ['a newer format', [header({ format: BACKUP_FORMAT + 1, madeAt: 0 })], /newer version.*Upgrade/],
  ['a newer store', [header({ storeFormat: STORE_FORMAT + 1 })], /newer version.*Upgrade/],
  ['no store', [header()], /it has no store/],
])('an archive with a valid checksum and %s is refused', async (_, entries, message) => {
  const root = scratchDir();
  writeFileSync(join(root, 'odd.tar'), await buffer(archiveOf(entries)));
  await expect(restoreSite(join(root, 'odd.tar'), join(root, 'new'), false)).rejects.toThrow(message);
  expect(readdirSync(root)).toEqual(['odd.tar']);
});

test('a backup that fails leaves the earlier one, and nothing else', async () => {
  const { root, file, bytes } = await backedUp();
  function* failing() {
    yield header();
    throw new Error('the disk failed');
  }
  await expect(saveBackup(file, async () => archiveOf(failing()))).rejects.toThrow('the disk failed');
  await expect(saveBackup(file, async () => [bytes.subarray(0, 2048)])).rejects.toThrow(/cut short/);
  expect([readdirSync(root).sort(), readFileSync(file)]).toEqual([['site', 'site.tar'], bytes]);
});

test('no backup is made of a site whose key could not be restored', async () => {
  const { site, file } = await backedUp();
  writeFileSync(join(site, 'gateway.key'), 'no key');
  await expect(backUpStoppedSite(site, file, true)).rejects.toThrow(/gateway.key held no key/);
});
