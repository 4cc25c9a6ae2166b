import { auditKeys, DAY_MS, HOUR_MS, timeKey } from '@intertie/core';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { Store } from '../store/store.ts';
import { AuditReader } from './audit-reader.ts';
import { expireAudit } from './expiry.ts';
import { reportUsage } from './usage-report.ts';

const party = { direction: 'given', site: 'B', siteName: 'b', user: 'ada' };
const opened = (job) => ({ ...party, key: `B-1-${job}`, job, task: 0, command: [], cpus: 1, placedAt: job });
const iso = (wallMs) => new Date(wallMs).toISOString();

function entryWrites(entry) {
  const { byTime, byAttempt } = auditKeys(entry);
  return [
    { table: 'audit', key: byTime, value: entry },
    { table: 'auditIndex', key: byAttempt, value: byTime },
  ];
}

function usageWrite(date, changes = {}, suffix = 'x') {
  const value = { ...party, dayAt: Date.parse(date), attempts: 1, cpuMs: HOUR_MS, gpuMs: 0, ...changes };
  return { table: 'usage', key: `${timeKey(value.dayAt)}/${suffix}`, value };
}

async function storeWith(writes) {
  const store = await Store.open(scratchDir());
  onTestFinished(() => store.close());
  await store.write(writes);
  return store;
}

/** Job N was placed at N ms, and ended 10 ms later. */
const ended = (count) =>
  Array.from({ length: count }, (_, job) => entryWrites({ ...opened(job), endedAt: job + 10 })).flat();

async function jobsIn(reader, query) {
  const jobs = [];
  for (let from: string | null | undefined; from !== null; ) {
    const page = await reader.page({ ...query, from });
    jobs.push(...page.items.map(({ job }) => job));
    from = page.next;
  }
  return jobs;
}

test('pages of any size hold each entry once, those under way first', async () => {
  const reader = new AuditReader(await storeWith(ended(3)), async () => [opened(7), opened(8)], 'a');
  for (const limit of [1, 2, 5, 6]) expect(await jobsIn(reader, { limit })).toEqual([8, 7, 2, 1, 0]);
  await expect(reader.page({ from: '../user' })).rejects.toThrow('earlier page');
});

test('filters work across pages, and a period includes every attempt that overlaps it', async () => {
  const reader = new AuditReader(await storeWith(ended(10_500)), async () => [opened(20_000)], 'a');
  expect(await reader.page({ job: 3 })).toMatchObject({ items: [], next: expect.any(String) });
  expect(await jobsIn(reader, { job: 3, peer: 'B', user: 'ada@b' })).toEqual([3]);
  expect(await jobsIn(reader, { job: 3, user: 'ada@a' })).toEqual([]);
  expect(await jobsIn(reader, { since: iso(11), until: iso(4) })).toEqual([3, 2, 1]);
  expect(await reader.page({ attempt: 'B-1-1' })).toMatchObject({ items: [{ job: 1 }], next: null });
});

test('usage is summed by period, over more daily records than one read holds', async () => {
  const many = Array.from({ length: 5_001 }, (_, at) => usageWrite('2026-02-28', {}, at));
  const store = await storeWith([...many, usageWrite('2026-03-01'), usageWrite('2026-03-02')]);
  const report = async (query) =>
    (await reportUsage(store, query, () => true)).map(({ period, given }) => `${period} ${given.cpuHours}`);
  expect(await report({ period: 'month' })).toEqual(['2026-02 5001', '2026-03 2']);
  expect(await report({ period: 'week' })).toEqual(['2026-02-23 5002', '2026-03-02 1']);
  expect(await report({ period: 'day', since: '2026-03-01', until: '2026-03-02' })).toEqual(['2026-03-01 1']);
});

test('expiry removes old entries with their index, and only whole days of usage', async () => {
  const recent = entryWrites({ ...opened(9_000), endedAt: DAY_MS + 5 });
  const store = await storeWith([...ended(2_500), ...recent, usageWrite(iso(0)), usageWrite(iso(DAY_MS))]);
  await expireAudit(store, { wallMs: DAY_MS + 5, uptimeMs: 0 });
  expect(await store.range('audit')).toMatchObject([[recent[0].key, { job: 9_000 }]]);
  expect(await store.range('auditIndex')).toEqual([[recent[1].key, recent[0].key]]);
  expect((await store.range('usage')).map(([, { dayAt }]) => dayAt)).toEqual([DAY_MS]);
});

test('expiry keeps entries that are old by the date but not by the uptime', async () => {
  const young = Array.from({ length: 1_500 }, (_, job) =>
    entryWrites({ ...opened(job), endedAt: job, endedAtUptimeMs: 101 }),
  );
  const old = entryWrites({ ...opened(9_000), endedAt: 9_000, endedAtUptimeMs: 100 });
  const store = await storeWith([...young.flat(), ...old, usageWrite(iso(0), { endedAtUptimeMs: 101 })]);
  const left = async (uptimeMs) => {
    await expireAudit(store, { wallMs: 400 * DAY_MS, uptimeMs });
    return [(await store.range('audit')).length, (await store.range('usage')).length];
  };
  expect([await left(-1), await left(100), await left(101)]).toEqual([
    [1_501, 1],
    [1_500, 1],
    [0, 0],
  ]);
});
