import { readdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BlobStores } from '../blobs/blob-stores.ts';
import { ManifestCache } from '../blobs/manifests.ts';
import { InputCache } from '../cache/input-cache.ts';
import { scratchDir, silent } from '../testing/scratch.ts';
import { treeOf } from '../testing/trees.ts';
import { TreeCache } from '../trees/tree-cache.ts';
import { Fetcher } from './fetcher.ts';

const [common, one, two, three] = ['common', 'one', 'two', 'three'].map((text) => text.padEnd(10_000));
const TREES = [one, two, three].map((own) => treeOf({ common, own }));
const [OLD, MIDDLE, NEW] = TREES;

async function host() {
  const [blobStores, manifests] = [await BlobStores.open(scratchDir()), new ManifestCache()];
  const trees = await TreeCache.open(blobStores, manifests);
  const [sent, inUse, waiting] = [[], [], new Map()];
  const limits = { maxBytes: 1e9, retentionMs: 1e9, bytesFor: () => limits.maxBytes };
  const cache = new InputCache(blobStores, manifests, trees, limits, () => inUse);
  const contents = new Map(TREES.flatMap((tree) => [...tree.contents]));
  const get = async (_site, _attempt, wants, receive) => {
    for (const want of wants) {
      sent.push(want.blob.hash);
      await receive(want, [contents.get(want.blob.hash)]);
    }
  };
  const onFetched = (key, problem) => waiting.get(key)(problem);
  const fetcher = new Fetcher(blobStores, manifests, cache, { get }, onFetched, silent);
  onTestFinished(() => fetcher.stop());
  const fetch = ({ set }) =>
    new Promise((resolve) => {
      const key = String(waiting.size);
      waiting.set(key, resolve);
      fetcher.fetch({ key, from: 'b', purpose: 'inputs', fileRefs: { sets: [set], blobs: [] } });
    });
  const fetchInTurn = async (...wanted) => {
    for (const tree of wanted) {
      expect(await fetch(tree)).toBeUndefined();
      const fetchedAt = Date.now();
      await expect.poll(Date.now, { interval: 1 }).toBeGreaterThan(fetchedAt);
    }
  };
  const store = blobStores.inputs({ kind: 'site', site: 'b' });
  /** The cache must hold these trees and their blobs, and nothing else. */
  const expectOnly = (...kept) => {
    const names = kept.map(({ set }) => trees.nameOf(store, set));
    expect(new Set(trees.of(store).map(({ name }) => name))).toEqual(new Set(names));
    expect(new Set(readdirSync(store.dir))).toEqual(
      new Set(kept.flatMap((tree) => [...tree.contents.keys()])),
    );
  };
  return { fetch, fetchInTurn, expectOnly, sent, inUse, limits, cache, trees, store, manifests };
}

test('a tree crosses once, a changed one sends what changed, and a cached one costs one look', async () => {
  const { fetch, sent, store, manifests } = await host();
  expect(await Promise.all([OLD, OLD, OLD].map(fetch))).toEqual(Array(3).fill(undefined));
  expect(sent.splice(0)).toHaveLength(3);
  await fetch(NEW);
  expect(sent).toHaveLength(2);
  const [looks, reads] = [vi.spyOn(store, 'has'), vi.spyOn(manifests, 'readTree')];
  await fetch(OLD);
  expect([looks.mock.calls.length, reads.mock.calls.length]).toEqual([1, 0]);
});

test('the least recently used tree goes first, with the blobs that no other tree lists', async () => {
  const { fetchInTurn, expectOnly, limits, cache } = await host();
  await fetchInTurn(OLD, MIDDLE, NEW, OLD);
  limits.maxBytes = await cache.bytes();
  expect(limits.maxBytes).toBe(40_000 + 3 * (4_096 + OLD.set.manifest.bytes));
  await cache.sweep();
  expectOnly(OLD, MIDDLE, NEW);
  limits.maxBytes--;
  await cache.sweep();
  expectOnly(OLD, NEW);
  limits.retentionMs = 0;
  await cache.sweep();
  expectOnly();
  expect(await cache.bytes()).toBe(0);
});

test('no tree goes that a guest needs, that a task holds, or that is asked for during the sweep', async () => {
  const { fetch, fetchInTurn, expectOnly, inUse, limits, cache, trees, store } = await host();
  await fetchInTurn(...TREES);
  limits.maxBytes = 0;
  inUse.push({ origin: 'b', fileRefs: { sets: [OLD.set] } });
  trees.hold('task', [trees.nameOf(store, MIDDLE.set)]);
  const blobsOf = trees.blobsOf.bind(trees);
  vi.spyOn(trees, 'blobsOf').mockImplementationOnce((name) => fetch(NEW).then(() => blobsOf(name)));
  await cache.sweep();
  expectOnly(...TREES);
  await cache.free(Number.POSITIVE_INFINITY);
  expectOnly(OLD, MIDDLE);
});

test('the blobs of a built tree are fetched again if somebody has emptied the store', async () => {
  const { fetchInTurn, expectOnly, store } = await host();
  await fetchInTurn(OLD);
  for (const name of readdirSync(store.dir)) rmSync(store.pathOf(name));
  await fetchInTurn(OLD);
  expectOnly(OLD);
});
