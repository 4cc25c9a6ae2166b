import { expect, test } from 'vitest';
import { emptyRecords, jobKey } from '../driver/records.ts';
import { World } from '../testing/world.ts';
import { reasonToKeep, Takers } from './retention.ts';
import { MAX_CLAIMS_PER_USER, Uploads } from './uploads.ts';

const part = (id, finishedAt) => ({ record: { id, partOf: 1 }, progress: { finishedAt } });

test('a modular job goes as a whole, once it is old, unread, and feeds no rerun', () => {
  const takers = new Takers();
  const reason = (parts, read) =>
    reasonToKeep({ id: 1, parts }, { finishedBy: 100, isInUse: (id) => id === read, takers });
  const old = [part(2, 50), part(3, 100)];
  expect(reason([part(2, 50), part(3)])).toEqual({ kind: 'open' });
  expect(reason([part(2, 50), part(3, 101)])).toEqual({ kind: 'young' });
  expect([reason(old, 1), reason(old, 3)]).toEqual(Array(2).fill({ kind: 'in-use' }));

  takers.add({ id: 3, partOf: 1, takes: [{ jobs: [2] }] });
  expect(reason(old)).toBeUndefined();
  takers.add({ id: 5, partOf: 4, takes: [{ jobs: [2] }] });
  expect(reason(old)).toEqual({ kind: 'feeds', job: 4 });
  takers.forget(4);
  expect(reason(old)).toBeUndefined();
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
  world.run(60_000);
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
