import { taskKey } from '@intertie/core';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { JobReader } from '../store/job-reader.ts';
import { Store } from '../store/store.ts';
import { searchTasks } from './task-search.ts';

test("a search goes on where it stopped, and finds each of a job's failures once", async () => {
  const store = await Store.open(await scratchDir());
  onTestFinished(() => store.close());
  const ended = (job, index, state) => ({
    table: 'closedTask',
    key: taskKey(job, index),
    value: { index, state },
  });
  const odd = { 2: 'failed', 1000: 'lost', 1002: 'failed', 24000: 'failed' };
  const indices = Array.from({ length: 12_000 }, (_, position) => 2 * position + 2);
  await store.write([
    ...indices.map((index) => ended(1, index, odd[index] ?? 'succeeded')),
    ended(2, 0, 'failed'),
  ]);

  const job = { record: { id: 1, indices: [[2, 24_000, 2]] } };
  const pages = [];
  for (let from = 0; from !== null; ) {
    const { items, next } = await searchTasks(new JobReader(store), job, { state: 'failed', from, limit: 2 });
    pages.push(items.map(({ index }) => index));
    from = next;
  }
  // The second page is short because its effort ran out.
  expect(pages).toEqual([[2, 1000], [1002], [24_000]]);
});
