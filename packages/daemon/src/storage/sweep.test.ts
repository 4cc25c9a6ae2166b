import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { jobKey, taskKey } from '@intertie/core';
import { expect, onTestFinished, test } from 'vitest';
import { Manifests, shelveSet } from '../staging/manifests.ts';
import { blobOf } from '../staging/shelf.ts';
import { Shelves } from '../staging/shelves.ts';
import { Store } from '../store/store.ts';
import { scratchDir, silent } from '../testing/scratch.ts';
import { clearRemovedTasks, sweepFiles } from './sweep.ts';

const ADA = { kind: 'user', name: 'ada' };

/** A real store and spool, under a core that only says which attempts are live. */
async function spool() {
  const dir = scratchDir();
  const [store, shelves, live] = [await Store.open(dir), await Shelves.open(dir), new Set()];
  onTestFinished(() => store.close());
  const gateway = { view: { isLive: (key) => live.has(key) }, uploads: { isClaimed: () => false } };
  const engine = { gateway, request: async (action) => action(gateway) };
  const parts = () => ({ store, shelves, engine, manifests: new Manifests(), log: silent });
  return { store, shelves, live, parts, sweep: () => sweepFiles(parts(), new AbortController().signal) };
}

async function put(shelf, text) {
  const blob = blobOf(Buffer.from(text));
  await shelf.put(blob, [Buffer.from(text)]);
  return blob;
}

const setOf = (shelf, content) => shelveSet(shelf, [{ path: 'file', content, executable: false }]);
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

test('a result that is being collected stays, also one that was found there, until its attempt is over', async () => {
  const { shelves, live, sweep } = await spool();
  live.add('attempt');
  const found = await put(shelves.results('b'), 'left by a removed job');
  await shelves.results('b', 'attempt').has(found);
  await put(shelves.results('b', 'attempt'), 'new');
  expect(await sweep()).toBe(0);
  live.clear();
  expect(await sweep()).toBe(2);
});

test("a job that is stored after a sweep's snapshot loses no file to it", async () => {
  const { store, shelves, sweep } = await spool();
  const input = await put(shelves.inputs(ADA), 'left by a removed job');
  const listShelves = shelves.own.bind(shelves);
  shelves.own = async () => {
    await shelves.holds.during(async (holder) => {
      const shelf = shelves.inputs(ADA, holder);
      await shelf.has(input);
      await store.write([closedJob(1, await setOf(shelf, input))]);
    });
    shelves.own = listShelves;
    return listShelves();
  };
  expect([await sweep(), await sweep()]).toEqual([0, 0]);
});

test("a removal that was cut short is finished, and spares its neighbour's records and files", async () => {
  const { store, shelves, parts, sweep } = await spool();
  const shelf = shelves.results('b');
  const [shared, own] = [await put(shelf, 'shared'), await put(shelf, 'own')];
  writeFileSync(`${shelf.pathOf(own.hash)}.x`, 'own');
  await store.write([
    { table: 'removedJob', key: jobKey(1), value: { id: 1 } },
    closedTask(1, { stdout: shared, stderr: own }),
    closedJob(2),
    closedTask(2, { outputs: await setOf(shelf, shared) }),
  ]);
  await clearRemovedTasks(parts());
  expect([await sweep(), await shelf.lacking([shared, own])]).toEqual([2, [own]]);
  expect([(await store.range('closedTask')).map(([key]) => key), await store.range('removedJob')]).toEqual([
    [taskKey(2, 1)],
    [],
  ]);
});

test('nothing goes from a shelf with a list of files that cannot be read', async () => {
  const { store, shelves, sweep } = await spool();
  const shelf = shelves.inputs(ADA);
  const inputs = await setOf(shelf, await put(shelf, 'needed'));
  await store.write([closedJob(1, inputs)]);
  await rm(shelf.pathOf(inputs.manifest.hash));
  writeFileSync(shelf.pathOf(inputs.manifest.hash), 'damaged');
  await put(shelves.results('b'), 'unused');
  expect(await sweep()).toBe(1);
});
