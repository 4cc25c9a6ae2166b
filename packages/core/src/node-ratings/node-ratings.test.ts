import { expect, test } from 'vitest';
import { EasyScheduler } from '../local-scheduling/easy-scheduler.ts';
import { NodeRatings } from './node-ratings.ts';

const PAUSE_MS = 5_000;

function site(ids = ['a', 'b', 'c'], cpus = 1) {
  const ratings = new NodeRatings(PAUSE_MS);
  const hasOther = (nodes) => ids.some((id) => !nodes.has(id));
  const needs = { cpus: 1, memoryBytes: 0, gpus: 0 };
  const taskOf = (task, owner = 'ada') => ({
    key: `${task}`,
    owner,
    attempt: { job: 1, task },
    needs,
    expectedMs: 1,
  });
  const specs = ids.map((id) => ({ id, cpus, memoryBytes: 1, gpus: 0, platform: 'p' }));
  const scheduler = new EasyScheduler(specs, undefined, 'limits', ratings);
  const self = {
    nowMs: 0,
    scheduler,
    end: (task, node, cause, runtimeMs = 10) =>
      ratings.ended(taskOf(task), node, { cause, detail: '', runtimeMs }, self.nowMs, hasOther),
    /** The task fails on `node`, and then succeeds on the last one. */
    prove(task, node) {
      self.end(task, node, 'exit-code');
      self.end(task, ids.at(-1), 'completed');
    },
    nodesToAvoid: (task, owner) =>
      [...ratings.nodesToAvoid(taskOf(task, owner), self.nowMs, hasOther)].sort(),
    standing: (node) => ratings.standing(node, self.nowMs),
    /** Where each of these tasks starts, if it does. */
    place(...tasks) {
      for (const task of tasks) scheduler.enqueue(taskOf(task), self.nowMs);
      return scheduler.schedule(self.nowMs).map((key) => scheduler.openNodeOf(key));
    },
  };
  return self;
}

test('a quick failure gets one try on another node, and counts only once that has succeeded', () => {
  const { end, nodesToAvoid, standing } = site();
  expect(end(1, 'a', 'exit-code').nodeInDoubt).toBe(true);
  expect([nodesToAvoid(1), nodesToAvoid(2), standing('a').rating]).toEqual([['a'], [], 1]);
  end(1, 'b', 'completed');
  expect(standing('a')).toMatchObject({ failures: 1, rating: 0.8 });
});

test.each([
  ['slow', ['a', 'b'], 'exit-code', 60_000],
  ['on the only node', ['a'], 'exit-code', 10],
  ['at a limit', ['a', 'b'], 'time-limit', 10],
])('a failure that is %s gets no second try', (_, ids, cause, runtimeMs) => {
  expect(site(ids).end(1, 'a', cause, runtimeMs).nodeInDoubt).toBeUndefined();
});

test.each(['exit-code', 'setup-failed', 'evicted'])(
  'tasks that end as %s everywhere move no rating',
  (cause) => {
    const { end, nodesToAvoid, standing } = site();
    for (let task = 0; task < 10; task++) end(task, 'a', cause);
    for (let task = 0; task < 10; task++) expect(end(task, 'b', cause).nodeInDoubt).toBeUndefined();
    for (const node of ['a', 'b']) expect(standing(node)).toMatchObject({ rating: 1, pause: undefined });
    expect(nodesToAvoid(99)).toEqual([]);
  },
);

test("failures that are not yet explained keep only that user's tasks away", () => {
  const { end, nodesToAvoid } = site();
  for (const task of [1, 2, 3]) end(task, 'a', 'exit-code');
  expect([nodesToAvoid(4), nodesToAvoid(4, 'bob')]).toEqual([['a'], []]);
});

test('a second try keeps off another node that is failing', () => {
  const { end, prove, nodesToAvoid } = site();
  prove(1, 'b');
  end(2, 'a', 'exit-code');
  expect(nodesToAvoid(2)).toEqual(['a', 'b']);
});

test('a failing node is left out, is probed with one task after pauses that double, and comes back', () => {
  const pool = site(['a', 'b'], 4);
  for (const task of [1, 2, 3, 4]) pool.prove(task, 'a');
  expect(pool.standing('a').pause).toEqual({ forMs: PAUSE_MS, failures: 4, cause: 'exit-code' });
  expect(pool.place(10, 11, 12, 13, 14, 15, 16)).toEqual(['b', 'b', 'b', 'b']);
  expect(pool.scheduler.gaps(0)).toEqual([]);

  pool.nowMs += PAUSE_MS;
  expect(pool.place()).toEqual(['a']);
  pool.end(14, 'a', 'exit-code');
  pool.scheduler.remove('14', pool.nowMs);
  expect([pool.place(), pool.standing('a').pause.forMs]).toEqual([[], 2 * PAUSE_MS]);

  pool.nowMs += 2 * PAUSE_MS;
  expect(pool.place(17)).toEqual(['a']);
  pool.end(15, 'a', 'completed');
  expect(pool.place()).toEqual(['a', 'a']);
});

test('the last usable node is never left out', () => {
  const { end, place } = site(['a', 'b']);
  for (const task of [1, 2, 3]) end(task, 'a', 'vanished');
  for (const task of [4, 5, 6]) end(task, 'b', 'vanished');
  expect(place(7)).toHaveLength(1);
});

test('work goes first to the node that is quicker at the same job, and last to one that has failed', () => {
  const pool = site(['flaky', 'slow', 'quick']);
  for (let task = 0; task < 12; task++)
    pool.end(task, task % 2 ? 'slow' : 'quick', 'completed', task % 2 ? 20_000 : 10_000);
  for (const task of [20, 21]) pool.prove(task, 'flaky');
  expect(pool.standing('quick').speed / pool.standing('slow').speed).toBeGreaterThan(1.4);
  expect(pool.place(30, 31, 32)).toEqual(['quick', 'slow', 'flaky']);
});

test('evidence fades', () => {
  const pool = site();
  pool.prove(1, 'a');
  pool.nowMs += 6 * 3_600_000;
  expect(pool.standing('a').failures).toBe(0.5);
});
