import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { jobKey } from '../jobs/job.ts';
import { countVotes } from '../jobs/vote.ts';

const printing = (digit) => ({ stdout: { hash: digit.repeat(64), bytes: 1 } });
const wrongAt = (world, site) => Math.round(world.a.peer(site).standing.right.firstHand.failures);
const federation = () => new World({ a: {}, b: {}, c: {}, d: {} });

test.each([
  ['one newcomer', 0.99, { x: [0.05] }, 'again'],
  ['two newcomers', 0.99, { x: [0.05, 0.05] }, 'agreed'],
  ['two newcomers', 0.999, { x: [0.05, 0.05] }, 'again'],
  ['one well-rated site', 0.99, { x: [0.005] }, 'agreed'],
  ['a well-rated site against a bad one', 0.99, { x: [0.002], y: [0.4] }, 'again'],
  ['two bad sites against a well-rated one', 0.99, { x: [0.005], y: [0.3, 0.3] }, 'again'],
  ['two well-rated sites that differ', 0.99, { x: [0.005], y: [0.01] }, 'again'],
  [
    'those two, and a third that differs from both',
    0.99,
    { x: [0.005], y: [0.01], z: [0.05] },
    'not-deterministic',
  ],
  ['four newcomers that differ', 0.99, { w: [0.05], x: [0.05], y: [0.05], z: [0.05] }, 'not-deterministic'],
])('%s, for %f', (_, confidence, results, kind) => {
  const ballots = Object.entries(results).flatMap(([digest, errors]) =>
    errors.map((errorChance) => ({ digest, errorChance })),
  );
  expect(countVotes(ballots, { confidence, hasSiteLeft: true, spotCheck: false }).kind).toBe(kind);
});

test('newcomers are checked at another site, and well-rated sites only now and then', () => {
  const world = federation();
  const runsOf = (tasks) => {
    for (const site of world.sites) site.runs = [];
    expect(world.a.finish(world.a.submit({ tasks, verify: 0.99 })).closed.succeeded).toBe(tasks);
    return world.sites.flatMap((site) => site.runs).length / tasks;
  };
  expect(runsOf(10)).toBe(2);
  for (const site of world.sites) expect(new Set(site.runs).size).toBe(site.runs.length);
  runsOf(200);
  const later = runsOf(300);
  expect([later > 1, later < 1.15]).toEqual([true, true]);
});

test('a site that corrupts is outvoted and then avoided, also across a crash', () => {
  const world = federation();
  world.b.spoil = printing('b');
  const job = world.a.submit({ tasks: 60, verify: 0.99 });
  world.run(1_500);
  world.restart(world.a);
  const { closed, sites } = world.a.finish(job);
  expect([closed.succeeded, sites.b, world.a.peer('b').standing.avoided]).toEqual([
    60,
    undefined,
    'wrong-results',
  ]);
  expect(['c', 'd'].map((site) => wrongAt(world, site))).toEqual([0, 0]);
});

function wellRated() {
  const world = new World({ a: {}, b: {}, c: {} });
  world.a.finish(world.a.submit({ tasks: 70, verify: 0.9999 }));
  return world;
}

test('a well-rated site that spoils a new sweep has none of its results accepted', () => {
  const world = wellRated();
  world.c.spoil = printing('c');
  const { closed, sites } = world.a.finish(world.a.submit({ tasks: 60, verify: 0.99 }));
  expect([closed.succeeded, sites.c ?? 0]).toEqual([60, 0]);
});

test('a site that turns corrupt in mid-sweep is caught at its first spot check', () => {
  const world = wellRated();
  const job = world.a.submit({ tasks: 400, verify: 0.99 });
  world.run(10_000);
  const before = world.a.read('openProgress', jobKey(job)).sites.c;
  world.c.spoil = printing('c');
  world.c.runs = [];
  const { closed, sites } = world.a.finish(job);
  const checked = world.c.runs.map((index) => world.a.task(job, index).history.length > 1);
  expect([closed.succeeded, world.a.peer('c').standing.avoided]).toEqual([400, 'wrong-results']);
  // A few more end while the first check is still under way.
  expect(sites.c - before).toBeLessThanOrEqual(checked.indexOf(true) + 4);
});

test('among three newcomers, one that is corrupt costs only the first few tasks', () => {
  const world = new World({ a: {}, b: {}, c: {} });
  world.c.spoil = printing('c');
  const { closed, sites } = world.a.finish(world.a.submit({ tasks: 60, verify: 0.99 }));
  expect([closed.failed < 3, sites.c ?? 0, wrongAt(world, 'c') > 0]).toEqual([true, 0, true]);
});

test('well-rated sites that all differ harm nobody', () => {
  const world = wellRated();
  for (const site of world.sites) site.spoil = printing(site.name);
  expect(world.a.finish(world.a.submit({ tasks: 5, verify: 0.9999 })).causes).toEqual({
    'not-deterministic': 5,
  });
  expect(['b', 'c'].map((site) => wrongAt(world, site))).toEqual([0, 0]);
});

test("once a task has succeeded, another site's failure is not the user's", () => {
  const world = new World({ a: {}, b: {} });
  world.b.spoil = { cause: 'exit-code', exitCode: 1 };
  expect(world.a.finish(world.a.submit({ verify: 0.99 })).causes).toEqual({ unverified: 1 });
  expect(world.a.peer('b').standing.finishes.firstHand.failures).toBeCloseTo(1);
});

test('a site below --min-reliability is not waited for', () => {
  const world = new World({ a: {}, b: {}, c: { failureRates: { software: 0.3 } } });
  expect(world.a.finish(world.a.submit({ verify: 0.9999, minReliability: 0.9 })).causes).toEqual({
    unverified: 1,
  });
});

test('a task on which sites disagree is not deterministic, and harms nobody', () => {
  const world = federation();
  for (const site of world.sites) site.spoil = printing(site.name);
  expect(world.a.finish(world.a.submit({ tasks: 5, verify: 0.99 })).causes).toEqual({
    'not-deterministic': 5,
  });
  expect(['b', 'c', 'd'].map((site) => wrongAt(world, site))).toEqual([0, 0, 0]);
});

test('declared outputs are compared, and the log beside them is not', () => {
  const world = federation();
  const outputs = { manifest: { hash: '1'.repeat(64), bytes: 1 }, bytes: 1 };
  for (const site of world.sites) site.spoil = { ...printing(site.name), outputs };
  expect(world.a.finish(world.a.submit({ verify: 0.99, work: { outputs: ['x'] } })).closed.succeeded).toBe(1);
});

test('the second run waits for another site, and too few sites are no success', () => {
  const world = new World({ a: {}, b: {} });
  world.cut(world.a, world.b);
  const job = world.a.submit({ verify: 0.9999 });
  world.run(60_000);
  expect(world.a.runs).toEqual([1]);
  world.heal(world.a, world.b);
  expect(world.a.finish(job).causes).toEqual({ unverified: 1 });
});

test.each([
  [{ atMostOnce: true }, '--at-most-once forbids'],
  [{ sites: ['b'] }, 'only b can run this job'],
])('with %j it is refused', (options, message) => {
  expect(() => federation().a.submit({ verify: 0.99, ...options })).toThrow(message);
});
