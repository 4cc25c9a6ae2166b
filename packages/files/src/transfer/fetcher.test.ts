import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LIMITS } from '@intertie/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { blobOf } from '../blobs/blob-store.ts';
import { BlobStores } from '../blobs/blob-stores.ts';
import { encodeFileSet, ManifestCache } from '../blobs/manifests.ts';
import { InputCache } from '../cache/input-cache.ts';
import { scratchDir, silent } from '../testing/scratch.ts';
import { TreeCache } from '../trees/tree-cache.ts';
import { inRequests } from './downloader.ts';
import { Fetcher } from './fetcher.ts';

const DATA = Buffer.from('0123456789');
const blob = blobOf(DATA);
const { set, manifest } = encodeFileSet([{ path: 'data', content: blob, executable: false }]);

/** `serve` stands for the peer's sending of DATA from an offset. */
async function fetching(serve, cacheLimits = {}) {
  const [blobStores, manifests] = [await BlobStores.open(scratchDir()), new ManifestCache()];
  const [offsets, inUse, waiting] = [[], [], new Map()];
  const source = {
    async get(_site, _attempt, wants, receive) {
      for (const want of wants) {
        if (want.blob.hash === blob.hash) offsets.push(want.offset);
        await receive(want, want.blob.hash === blob.hash ? serve(want.offset) : [manifest]);
      }
    },
  };
  const cache = new InputCache(
    blobStores,
    manifests,
    await TreeCache.open(blobStores, manifests),
    { bytesFor: () => 1e6, retentionMs: 1e6, ...cacheLimits },
    () => inUse,
  );
  const fetcher = new Fetcher(
    blobStores,
    manifests,
    cache,
    source,
    (key, problem) => waiting.get(key)(problem),
    silent,
  );
  onTestFinished(() => fetcher.stop());
  const fetch = (key, { from = 'b', sets = [set], ...more } = {}) =>
    new Promise((resolve) => {
      waiting.set(key, resolve);
      fetcher.fetch({ key, from, purpose: 'inputs', fileRefs: { sets, blobs: [] }, ...more });
    });
  return {
    fetch,
    offsets,
    cache,
    inUse,
    blobStores,
    blobStore: blobStores.inputs({ kind: 'site', site: 'b' }),
  };
}

const whole = (offset) => [DATA.subarray(offset)];

test('tasks that want one file at once download it once, but once for each supplier', async () => {
  const { fetch, offsets } = await fetching(whole);
  expect(await Promise.all(['1', '2', '3'].map((key) => fetch(key)))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(offsets).toEqual([0]);
  await fetch('4', { from: 'c' });
  expect(offsets).toEqual([0, 0]);
});

test('an interrupted transfer is resumed, and gets its name only when it is complete', async () => {
  const site = await fetching(async function* (offset) {
    expect(readdirSync(site.blobStore.dir)).not.toContain(blob.hash);
    yield DATA.subarray(offset, offset + 4);
    if (offset < 8) throw new Error('cut');
  });
  expect(await site.fetch('1')).toBeUndefined();
  expect([site.offsets, readFileSync(site.blobStore.pathOf(blob.hash))]).toEqual([[0, 4, 8], DATA]);
});

test('a transfer is retried after any kind of error, even a TypeError from a library', async () => {
  const site = await fetching((offset) => {
    if (site.offsets.length === 1) throw new TypeError('the stream is gone');
    return whole(offset);
  });
  expect([await site.fetch('1'), site.offsets]).toEqual([undefined, [0, 0]]);
});

test.each([
  ['wrong', '9876543210'],
  ['too few', '01234'],
  ['too many', '0123456789!'],
])('a file with %s bytes is refused and removed', async (_, text) => {
  const { fetch, blobStore, blobStores } = await fetching(() => [Buffer.from(text)]);
  expect(await fetch('1')).toMatch('do not match');
  expect([readdirSync(blobStore.dir), readdirSync(blobStores.incomingDir)]).toEqual([
    [set.manifest.hash],
    [],
  ]);
});

test('a full disk leaves nothing under the name', async () => {
  const { fetch, blobStore, blobStores } = await fetching(whole);
  symlinkSync('/dev/full', join(blobStores.incomingDir, `${basename(blobStore.dir)}-${blob.hash}`));
  expect(await fetch('1')).toMatch('ENOSPC');
  expect(await blobStore.has(blob)).toBe(false);
});

test('a set that is larger than declared is refused before its files are fetched', async () => {
  const { fetch, offsets } = await fetching(whole);
  expect([await fetch('1', { sets: [{ ...set, bytes: 1 }] }), offsets]).toEqual([
    expect.stringMatching('declared'),
    [],
  ]);
});

test('results that were not asked for are refused before their files are fetched', async () => {
  const { fetch, offsets } = await fetching(whole);
  const problem = await fetch('1', { purpose: 'results', asked: { patterns: ['other'] } });
  expect([problem, offsets]).toEqual([expect.stringMatching('not asked for'), []]);
});

test('a cache over its size drops files, but none that a guest needs', async () => {
  const { fetch, cache, inUse, blobStore } = await fetching(whole, { bytesFor: () => 1 });
  await fetch('1');
  const fetchedAt = Date.now();
  await expect.poll(Date.now).toBeGreaterThan(fetchedAt);
  inUse.push({ origin: 'b', fileRefs: { sets: [set] } });
  await cache.sweep();
  expect(readdirSync(blobStore.dir)).toHaveLength(2);
  inUse.pop();
  await cache.sweep();
  expect(readdirSync(blobStore.dir)).toEqual([]);
});

test('a jump of the clock removes no partial file that the previous sweep had not seen', async () => {
  const { cache, blobStores } = await fetching(whole);
  writeFileSync(join(blobStores.incomingDir, 'upload'), 'half');
  vi.setSystemTime(Date.now() + 400 * 86_400_000);
  onTestFinished(() => vi.useRealTimers());
  await cache.sweep();
  expect(readdirSync(blobStores.incomingDir)).toEqual(['upload']);
  await cache.sweep();
  expect(readdirSync(blobStores.incomingDir)).toEqual([]);
});

test('a request ends at its limit, and at a file so large that its check would keep the sender waiting', () => {
  const sizesOf = (sizes) =>
    [...inRequests(sizes.map((bytes) => ({ ...blob, bytes })))].map((asked) =>
      asked.map(({ bytes }) => bytes),
    );
  expect(sizesOf([])).toEqual([]);
  expect(sizesOf([1, 1e8, 2, 1e10, 1e9, 3])).toEqual([[1, 1e8, 2, 1e10], [1e9], [3]]);
  const many = sizesOf(Array(LIMITS.wantsPerRequest + 1).fill(1));
  expect(many.map(({ length }) => length)).toEqual([LIMITS.wantsPerRequest, 1]);
});
