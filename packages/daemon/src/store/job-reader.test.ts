import { indexKeys, jobKey } from '@intertie/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { JobReader } from './job-reader.ts';
import { Store } from './store.ts';

function endedJob(id, owner, state) {
  const record = { id, work: { owner } };
  const progress = {
    total: 1,
    running: 0,
    closed: { succeeded: 0, failed: 0, cancelled: 0, lost: 0, [state]: 1 },
  };
  return [
    { table: 'closedJob', key: jobKey(id), value: { record, progress } },
    ...indexKeys(record, state).map((key) => ({ table: 'jobIndex', key, value: { job: id } })),
  ];
}

test('a page reads only its own jobs, however far down the list they are', async () => {
  const store = await Store.open(scratchDir());
  onTestFinished(() => store.close());
  const later = Array.from({ length: 2_000 }, (_, at) => endedJob(at + 4, 'al', 'succeeded'));
  await store.write([...[1, 2, 3].map((id) => endedJob(id, 'alice', 'failed')), ...later].flat());

  const reads = vi.spyOn(store, 'get');
  for (const filter of [{ owner: 'alice' }, { state: 'failed' }, { owner: 'alice', state: 'failed' }]) {
    reads.mockClear();
    const { items, next } = await new JobReader(store).listing(filter, 2);
    expect([items.map(({ record }) => record.id), next, reads.mock.calls.length]).toEqual([[3, 2], 1, 2]);
  }
});
