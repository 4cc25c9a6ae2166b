import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { emptyRecords } from '../gateway/tables.ts';
import { jobKey } from '../jobs/job.ts';
import { DAY_MS, HOUR_MS } from '../util/time.ts';
import { OutputConsumers, reasonToKeep } from './retention.ts';
import { MAX_CLAIMS_PER_USER, Uploads } from './uploads.ts';

const part = (id, finishedAt) => ({
  record: { id, partOf: 1 },
  progress: { finishedAt, finishedAtUptimeMs: finishedAt },
});

test('a modular job goes as a whole, once it is old, unread, and feeds no rerun', () => {
  const consumers = new OutputConsumers();
  const reason = (parts, read) =>
    reasonToKeep({ id: 1, parts }, { finishedBy: 100, isInUse: (id) => id === read, consumers });
  const old = [part(2, 50), part(3, 100)];
  expect(reason([part(2, 50), part(3)])).toEqual({ kind: 'open' });
  expect(reason([part(2, 50), part(3, 101)])).toEqual({ kind: 'young' });
  expect([reason(old, 1), reason(old, 3)]).toEqual(Array(2).fill({ kind: 'in-use' }));

  consumers.add({ id: 3, partOf: 1, takes: [{ jobs: [2] }] });
  expect(reason(old)).toBeUndefined();
  consumers.add({ id: 5, partOf: 4, takes: [{ jobs: [2] }] });
  expect(reason(old)).toEqual({ kind: 'feeds', job: 4 });
  consumers.forget(4);
  expect(reason(old)).toBeUndefined();
});

/** What a sweep would keep now, if jobs and uploads were kept for an hour. */
function keptAt(site, id) {
  return site.request(({ retention, uploads }) => {
    retention.saveUptime();
    uploads.expire(HOUR_MS, () => false);
    const finishedBy = retention.cutOff(HOUR_MS) ?? -1;
    const job = { id, parts: [site.read('closedJob', jobKey(id))] };
    const reason = reasonToKeep(job, { finishedBy, isInUse: () => false, consumers: new OutputConsumers() });
    return { job: reason !== undefined, upload: uploads.isClaimed('ada', 'x') };
  });
}

test.each([
  ['is right', 0, 0],
  ['jumps ahead afterwards', 0, 400],
  ['jumps back afterwards', 0, -400],
  ['was behind at the time', -400, 0],
  ['was ahead at the time', 400, 0],
])(
  'a job and an upload are kept for their period, over restarts, if the clock %s',
  (_, thenDays, laterDays) => {
    const world = new World({ a: {} });
    const { a } = world;
    world.run(2 * HOUR_MS);
    a.skewMs = thenDays * DAY_MS;
    const id = a.submit();
    a.finish(id);
    a.request(({ uploads }) => uploads.claim('ada', ['x']));
    a.skewMs = laterDays * DAY_MS;
    for (const _ of [1, 2, 3]) {
      world.run(19 * 60_000);
      expect(keptAt(a, id)).toEqual({ job: true, upload: true });
      world.restart(a);
      expect(keptAt(a, id)).toEqual({ job: true, upload: true });
    }
    world.run(3 * 60_000);
    expect(keptAt(a, id)).toEqual({ job: false, upload: false });
  },
);

test('a host keeps an uncollected result through a jump of its clock, and a start with it', () => {
  const world = new World({ a: {}, b: {} });
  const { a, b } = world;
  const job = a.submit({ sites: ['b'], command: 'sleep 2', atMostOnce: true });
  world.runUntil(() => b.runs.length === 1);
  world.crash(a);
  world.run(5_000);
  b.skewMs += 400 * DAY_MS;
  world.run(30_000);
  world.restart(b);
  world.run(30_000);
  world.restart(a);
  a.finish(job);
  expect(a.history(job)).toEqual(['b completed']);
});

test("a user's results count, failed attempts' too, from a task's end until its job is removed", () => {
  const world = new World({ a: {} });
  const { a } = world;
  a.spoil = { stdout: { hash: 'f'.repeat(64), bytes: 10 } };
  const jobs = [a.submit({ tasks: 3 }), a.submit({ command: 'fail 1', retries: 1 })];
  for (const job of jobs) a.finish(job);
  const totals = [];
  for (const id of jobs) {
    world.restart(a);
    totals.push(a.gateway.results.bytesOf('ada'));
    a.request(({ retention }) => retention.remove({ id, parts: [a.read('closedJob', jobKey(id))] }));
  }
  expect([totals, a.count('resultTotal'), a.count('closedJob')]).toEqual([[50, 20], 0, 0]);
});

test('an upload is claimed, across restarts, until every submission of it is acknowledged or given up', () => {
  const world = new World({ a: {} });
  const { a } = world;
  const claimed = () => ['x', 'y'].filter((hash) => a.gateway.uploads.isClaimed('ada', hash));
  a.request(({ uploads }) => [uploads.claim('ada', ['x', 'y']), uploads.claim('ada', ['x', 'x'])]);
  a.request(({ uploads }) => [uploads.settle('bob', ['x']), uploads.abandon('bob')]);
  a.request(({ uploads }) => uploads.settle('ada', ['x', 'y']));
  world.restart(a);
  expect(claimed()).toEqual(['x']);

  const expire = (isSending) => a.request(({ uploads }) => uploads.expire(60_000, () => isSending));
  expect(expire(false)).toBe(false);
  world.run(61_000);
  expect([expire(true), expire(false), claimed(), a.count('uploadClaim')]).toEqual([false, true, [], 0]);
});

test("a user's claims are bounded, and a request past the bound claims nothing", () => {
  const uploads = new Uploads({ now: { wallMs: 0 }, put() {}, delete() {} }, emptyRecords());
  uploads.claim(
    'ada',
    Array.from({ length: MAX_CLAIMS_PER_USER - 1 }, (_, at) => String(at)),
  );
  expect([uploads.claim('ada', ['x', 'y']), uploads.isClaimed('ada', 'x')]).toEqual([false, false]);
  expect([uploads.claim('ada', ['0', 'x']), uploads.claim('bob', ['x', 'y'])]).toEqual([true, true]);
  uploads.settle('ada', ['x']);
  expect(uploads.claim('ada', ['y'])).toBe(true);
});
