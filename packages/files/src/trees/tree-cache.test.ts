import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { microsecondsOf, removeTrees } from '@intertie/common';
import { expect, onTestFinished, test } from 'vitest';
import { blobOf } from '../blobs/blob-store.ts';
import { BlobStores } from '../blobs/blob-stores.ts';
import { ManifestCache } from '../blobs/manifests.ts';
import { scratchDir } from '../testing/scratch.ts';
import { MTIME_US, treeOf } from '../testing/trees.ts';
import { TreeCache } from './tree-cache.ts';

const BLOCK = 4_096;

async function site() {
  const blobStores = await BlobStores.open(scratchDir());
  onTestFinished(() => removeTrees([blobStores.root]));
  const store = blobStores.inputs({ kind: 'user', name: 'ada' });
  const restart = () => TreeCache.open(blobStores, new ManifestCache());
  const upload = async (files) => {
    const { set, contents } = treeOf(files);
    for (const bytes of contents.values())
      if (!(await store.has(blobOf(bytes)))) await store.put(blobOf(bytes), [bytes]);
    return set;
  };
  const trees = await restart();
  const build = async (files) => trees.ensure(store, await upload(files), 'own');
  const blobPath = (text) => store.pathOf(blobOf(Buffer.from(text)).hash);
  const unfinished = join(blobStores.root, 'trees/unfinished');
  return { blobStores, store, trees, restart, upload, build, blobPath, unfinished };
}

const inodeOf = (...parts) => lstatSync(join(...parts)).ino;
function modeAndTime(...parts) {
  const { mode, mtimeNs } = lstatSync(join(...parts), { bigint: true });
  return [Number(mode & 0o7777n), microsecondsOf(mtimeNs)];
}

test('modes, times, links and hard links are exact, and equal files stay two files', async () => {
  const { build, blobPath, trees, store, unfinished } = await site();
  const root = await build({
    a: { text: 'same', mode: 0o750, hardLink: 'root/ro/first' },
    empty: '',
    equal: { text: 'same', mode: 0o750 },
    link: { link: '/etc/passwd', mtimeUs: 5 },
    locked: { mode: 0 },
    'locked/inner': { mode: 0o500 },
    'locked/inner/file': 'hidden',
    ro: { mode: 0o555, mtimeUs: 7 },
    'ro/first': { text: 'same', mode: 0o750 },
    unreadable: { text: 'secret', mode: 0o200 },
  });
  const paths = ['a', 'empty', 'equal', 'link', 'locked', 'ro', 'unreadable'];
  expect(Object.fromEntries(readdirSync(root).map((path) => [path, modeAndTime(root, path)]))).toEqual(
    Object.fromEntries(
      [[0o750], [0o644], [0o750], [0o777, 5], [0], [0o555, 7], [0o200]].map(([mode, time = MTIME_US], at) => [
        paths[at],
        [mode, time],
      ]),
    ),
  );
  expect(readlinkSync(join(root, 'link'))).toBe('/etc/passwd');
  expect(inodeOf(root, 'a')).toBe(inodeOf(root, 'ro/first'));
  expect(inodeOf(root, 'a')).not.toBe(inodeOf(root, 'equal'));
  expect(modeAndTime(blobPath('secret'))[0]).toBe(0o444);

  await trees.free([store], Number.POSITIVE_INFINITY);
  expect([existsSync(root), readdirSync(unfinished)]).toEqual([false, []]);
});

test('trees share the room of a file, unless they need other modes or times', async () => {
  const { build, blobPath, trees, store } = await site();
  const genome = 'ACGT'.repeat(BLOCK * 10);
  const first = await build({ genome });
  const second = await build({ genome, notes: 'new' });
  expect([inodeOf(first, 'genome'), inodeOf(second, 'genome')]).toEqual(
    Array(2).fill(inodeOf(blobPath(genome))),
  );
  expect(trees.bytesOf(store)).toBe(2 * BLOCK);

  const touched = await build({ genome: { text: genome, mtimeUs: 1, mode: 0o400 } });
  expect([first, touched].map((root) => modeAndTime(root, 'genome'))).toEqual([
    [0o644, MTIME_US],
    [0o400, 1],
  ]);
  expect(readFileSync(join(touched, 'genome'), 'utf8')).toBe(genome);
  expect(trees.bytesOf(store)).toBe(3 * BLOCK + genome.length);
});

test('one build serves all who wait, and outlasts a restart, which removes unfinished ones', async () => {
  const { trees, store, upload, restart, unfinished } = await site();
  const set = await upload({ a: 'a' });
  const [root, ...others] = await Promise.all([1, 2, 3].map(() => trees.ensure(store, set, 'own')));
  expect(others).toEqual([root, root]);
  mkdirSync(join(unfinished, 'half/root'), { recursive: true });
  rmSync(store.dir, { recursive: true });

  const restarted = await restart();
  expect(existsSync(unfinished)).toBe(false);
  expect([await restarted.ensure(store, set, 'own'), restarted.bytesOf(store)]).toEqual([root, BLOCK]);
});

test('a build that fails leaves nothing, and a tree that somebody deleted is built again', async () => {
  const { trees, store, upload, build, blobPath, unfinished } = await site();
  const files = { a: 'a', b: 'b' };
  const set = await upload(files);
  rmSync(blobPath('b'));
  await expect(trees.ensure(store, set, 'own')).rejects.toThrow('ENOENT');
  expect([trees.of(store), readdirSync(unfinished)]).toEqual([[], []]);
  rmSync(dirname(await build(files)), { recursive: true });
  expect(readdirSync(await build(files))).toEqual(['a', 'b']);
});

test('knowing the hash of a built tree gives another user nothing, and a false size is refused', async () => {
  const { trees, store, upload, blobStores } = await site();
  const set = await upload({ a: 'a' });
  await trees.ensure(store, set, 'own');
  const eve = blobStores.inputs({ kind: 'user', name: 'eve' });
  await expect(trees.ensure(eve, set, 'own')).rejects.toThrow('ENOENT');
  await expect(trees.ensure(store, { ...set, bytes: 0 }, 'own')).rejects.toThrow('declared');
});

test('a tree goes with its manifest, but not while a task holds it', async () => {
  const { trees, store, upload, build } = await site();
  const [set, root, kept] = [await upload({ a: 'a' }), await build({ a: 'a' }), await build({ b: 'b' })];
  trees.hold('task', [trees.nameOf(store, set)]);
  rmSync(store.pathOf(set.manifest.hash));
  await trees.removeOrphans([store]);
  expect(existsSync(root)).toBe(true);
  trees.release('task');
  await trees.removeOrphans([store]);
  expect([root, kept].map(existsSync)).toEqual([false, true]);
});

test('a manifest of many batches gives each blob once, and is checked across its batches', async () => {
  const { store, upload } = await site();
  const files = Object.fromEntries(Array.from({ length: 700 }, (_, at) => [`f${at}`, `text ${at % 30}`]));
  const set = await upload({ ...files, a: { text: 'text 9', hardLink: 'root/f99' } });
  const blobs = await new ManifestCache().readTree(store, set);
  const hashes = readdirSync(store.dir).filter((hash) => hash !== set.manifest.hash);
  expect([...blobs.values()].map(({ hash }) => hash)).toEqual(hashes.sort());
  expect([hashes.every((hash) => blobs.has(hash)), blobs.has(set.manifest.hash)]).toEqual([true, false]);

  const twoSizes = await upload({ ...files, z: { content: { ...blobOf(Buffer.from('text 0')), bytes: 1 } } });
  await expect(new ManifestCache().readTree(store, twoSizes)).rejects.toThrow('two sizes');
});
