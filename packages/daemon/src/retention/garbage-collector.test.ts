import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { jobKey, taskKey } from '@intertie/core';
import { BlobStores, blobOf, ManifestCache, storeFileSet, TreeCache } from '@intertie/files';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir, silent } from '../../../files/src/testing/scratch.ts';
import { Store } from '../store/store.ts';
import { GarbageCollector } from './garbage-collector.ts';

const ADA = { kind: 'user', name: 'ada' };

/** A real store and spool, under a core that only says which attempts are live. */
async function spool() {
  const dir = scratchDir();
  const [store, blobStores, live] = [await Store.open(dir), await BlobStores.open(dir), new Set()];
  const trees = await TreeCache.open(blobStores, new ManifestCache());
  onTestFinished(() => store.close());
  const engine = { request: async (action) => action() };
  const [attempts, claims] = [
    { isLive: (key) => live.has(key) },
    { isClaimed: () => false, users: () => [] },
  ];
  const collector = () =>
    new GarbageCollector(
      engine,
      store,
      blobStores,
      new ManifestCache(),
      trees,
      attempts,
      claims,
      { published: undefined },
      silent,
    );
  const sweep = () => collector().deleteUnusedFiles(new AbortController().signal);
  return { store, blobStores, live, collector, sweep };
}

async function put(blobStore, text) {
  const blob = blobOf(Buffer.from(text));
  await blobStore.put(blob, [Buffer.from(text)]);
  return blob;
}

const setOf = (blobStore, content) => storeFileSet(blobStore, [{ path: 'file', content, executable: false }]);
const closedJob = (id, inputs) => ({
  table: 'closedJob',
  key: jobKey(id),
  value: { record: { work: { owner: 'ada', inputs } } },
});
const closedTask = (job, outcome) => ({
  table: 'closedTask',
  key: taskKey(job, 1),
  value: { job, history: [{ site: 'b', outcome }] },
});

test('a result of a live attempt is kept, even one that was already stored, until the attempt ends', async () => {
  const { blobStores, live, sweep } = await spool();
  live.add('attempt');
  const found = await put(blobStores.results('b'), 'left by a removed job');
  await blobStores.results('b', 'attempt').has(found);
  await put(blobStores.results('b', 'attempt'), 'new');
  expect(await sweep()).toBe(0);
  live.clear();
  expect(await sweep()).toBe(2);
});

test("a job that is stored after a sweep's snapshot loses no file to it", async () => {
  const { store, blobStores, sweep } = await spool();
  const input = await put(blobStores.inputs(ADA), 'left by a removed job');
  const listBlobStores = blobStores.own.bind(blobStores);
  blobStores.own = async () => {
    await blobStores.pins.during(async (holder) => {
      const blobStore = blobStores.inputs(ADA, holder);
      await blobStore.has(input);
      await store.write([closedJob(1, await setOf(blobStore, input))]);
    });
    blobStores.own = listBlobStores;
    return listBlobStores();
  };
  expect([await sweep(), await sweep()]).toEqual([0, 0]);
});

test("a removal that was cut short is finished, and spares its neighbour's records and files", async () => {
  const { store, blobStores, collector, sweep } = await spool();
  const blobStore = blobStores.results('b');
  const [shared, own] = [await put(blobStore, 'shared'), await put(blobStore, 'own')];
  writeFileSync(`${blobStore.pathOf(own.hash)}.x`, 'own');
  await store.write([
    { table: 'removedJob', key: jobKey(1), value: { id: 1 } },
    closedTask(1, { stdout: shared, stderr: own }),
    closedJob(2),
    closedTask(2, { outputs: await setOf(blobStore, shared) }),
  ]);
  await collector().deleteTasksOfRemovedJobs();
  expect([await sweep(), await blobStore.missing([shared, own])]).toEqual([2, [own]]);
  expect([(await store.range('closedTask')).map(([key]) => key), await store.range('removedJob')]).toEqual([
    [taskKey(2, 1)],
    [],
  ]);
});

test('nothing is deleted from a blob store with an unreadable manifest', async () => {
  const { store, blobStores, sweep } = await spool();
  const blobStore = blobStores.inputs(ADA);
  const inputs = await setOf(blobStore, await put(blobStore, 'needed'));
  await store.write([closedJob(1, inputs)]);
  await rm(blobStore.pathOf(inputs.manifest.hash));
  writeFileSync(blobStore.pathOf(inputs.manifest.hash), 'damaged');
  await put(blobStores.results('b'), 'unused');
  expect(await sweep()).toBe(1);
});
