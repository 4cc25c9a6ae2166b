import { DAY_MS, HOUR_MS, indexKeys, jobKey, slurmIndexKeys } from '@intertie/core';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { JobReader } from '../store/job-reader.ts';
import { Store } from '../store/store.ts';
import { JobRemover } from './job-remover.ts';

const UPTIME_MS = 40 * DAY_MS;

function endedJob(id, ageMs, traced) {
  const record = { id, work: { owner: 'ada', traced } };
  const progress = { finishedAt: 1, finishedAtUptimeMs: UPTIME_MS - ageMs };
  return [
    { table: 'closedJob', key: jobKey(id), value: { record, progress } },
    ...indexKeys(record, 'failed').map((key) => ({ table: 'jobIndex', key, value: { job: id } })),
  ];
}

function travelRecords(key, ageMs) {
  const job = { owner: 'ada', submittedAt: 1, reportedAtUptimeMs: UPTIME_MS - ageMs };
  return [
    { table: 'slurmJob', key, value: job },
    ...slurmIndexKeys(key, job).map((indexKey) => ({ table: 'slurmJobIndex', key: indexKey, value: key })),
    { table: 'closedCopy', key, value: { closed: { atUptimeMs: UPTIME_MS - ageMs } } },
  ];
}

test('a copy goes an hour after its end once its fate is known, and its record stays as long as a job', async () => {
  const store = await Store.open(scratchDir());
  onTestFinished(() => store.close());
  const [plain, done, undecided, recent] = [1, 2, 3, 4];
  await store.write([
    ...endedJob(plain, 2 * HOUR_MS),
    ...[done, undecided].flatMap((id) => endedJob(id, 2 * HOUR_MS, {})),
    ...endedJob(recent, HOUR_MS / 2, {}),
    ...travelRecords('old', 31 * DAY_MS),
    ...travelRecords('new', 29 * DAY_MS),
  ]);
  const removed = [];
  const retention = {
    uptimeMs: UPTIME_MS,
    cutOff: (ms) => UPTIME_MS - ms,
    remove: ({ id }) => removed.push(id),
  };
  const [engine, copies] = [{ request: async (action) => action() }, { isOpen: (id) => id === undecided }];
  await new JobRemover(engine, retention, copies, store, new JobReader(store)).expire(30 * DAY_MS);

  expect(removed).toEqual([done]);
  for (const table of ['slurmJob', 'closedCopy'])
    expect((await store.range(table)).map(([key]) => key)).toEqual(['new']);
  expect((await store.range('slurmJobIndex')).map(([, key]) => key)).toEqual(['new', 'new']);
});
