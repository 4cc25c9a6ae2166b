import { describe, expect, test } from 'vitest';
import { GiB, jobSpec, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const TASK = { command: 'sleep 10' };
const sweep = (tasks, options) => ({ ...TASK, tasks, ...options });
const estimate = (site, spec) => site.request(({ jobQueries }) => jobQueries.estimate(jobSpec(spec)));
const prospect = (site, job) => site.request(({ jobQueries }) => jobQueries.forecastsOf([job]).overall);

/** Nine slots, of which home has one. Home knows how long a task takes. */
function taughtWorld(sites = { a: {}, b: { cpus: 4 }, c: { cpus: 4 } }) {
  const world = new World(sites);
  world.a.finish(world.a.submit(sweep(8)));
  world.run(2_000);
  return world;
}

/** Asks after each of the pauses, and checks that every range held the true end and ended within `slack` times it. */
function expectRangesToHold(world, job, { pausesMs = [1_000, 14_000, 40_000], slack, told = [] }) {
  for (const pauseMs of pausesMs) {
    world.run(pauseMs);
    told.push({ atMs: world.nowMs, ...prospect(world.a, job) });
  }
  world.a.finish(job);
  for (const { atMs, earlyMs, lateMs } of told) {
    const tookMs = world.nowMs - atMs;
    // Messages add a few milliseconds to each round.
    expect(earlyMs).toBeLessThan(tookMs + 1_000);
    expect(lateMs).toBeGreaterThan(tookMs - 1_000);
    expect(lateMs).toBeLessThan(slack * tookMs);
  }
}

function expectRangesOfNewJobToHold(world, spec, options) {
  const told = [{ atMs: world.nowMs, ...estimate(world.a, spec) }];
  expectRangesToHold(world, world.a.submit(spec), { ...options, told });
}

describe('the range holds the end of a sweep that finds every site full', () => {
  test.each([
    ['the last tasks of an earlier sweep', [sweep(9)], 1.5],
    ['an earlier sweep', [sweep(90)], 1.6],
    ['two earlier sweeps', [sweep(90), sweep(90)], 1.6],
    ["another user's far longer sweep", [sweep(900, { work: { owner: 'bob' } })], 2],
  ])('of %s', (_, earlier, slack) => {
    const world = taughtWorld();
    for (const spec of earlier) world.a.submit(spec);
    world.run(1_000);
    expectRangesOfNewJobToHold(world, sweep(90), { slack });
  });

  test.each([
    ['that ends soon', sweep(4), 1.5],
    ['that takes longer', sweep(4, { command: 'sleep 100' }), 2],
    // An advert cannot tell a queue of minutes from one of hours.
    ['with more queued behind it', sweep(60), 5],
  ])("of the partners' own work %s", (_, own, slack) => {
    const world = taughtWorld();
    for (const site of [world.b, world.c]) site.submit({ ...own, tasks: 4, sites: [site.name] });
    world.runUntil(() => world.b.count('closedJob') + world.c.count('closedJob') === 2);
    for (const site of [world.b, world.c]) site.submit({ ...own, sites: [site.name] });
    world.a.submit(TASK);
    world.run(1_000);
    expectRangesOfNewJobToHold(world, sweep(90), { slack });
  });

  test('of a queue that outlasts it', () => {
    const world = taughtWorld({ a: {}, b: { cpus: 4 } });
    world.b.submit(sweep(400, { sites: ['b'] }));
    world.a.submit(TASK);
    world.run(1_000);
    expectRangesOfNewJobToHold(world, sweep(12), { slack: 1.5 });
  });

  test('and may run only two tasks at a time', () => {
    const world = taughtWorld();
    world.a.submit(sweep(90));
    world.run(1_000);
    expectRangesOfNewJobToHold(world, sweep(20, { concurrency: 2 }), { slack: 1.5 });
  });
});

describe('the range holds the end of', () => {
  test('the first of three sweeps', () => {
    const world = taughtWorld();
    const [first] = [1, 2, 3].map(() => world.a.submit(sweep(90)));
    expectRangesToHold(world, first, { slack: 1.3 });
  });

  test('the last of 100 jobs for one partner', () => {
    const world = taughtWorld({ a: {}, b: { cpus: 4 } });
    const jobs = Array.from({ length: 100 }, () => world.a.submit({ ...TASK, sites: ['b'] }));
    expectRangesToHold(world, jobs[99], { slack: 1.2 });
  });

  test('one task behind a sweep', () => {
    const world = taughtWorld();
    world.a.submit(sweep(90));
    world.run(1_000);
    expectRangesOfNewJobToHold(world, TASK, { pausesMs: [1_000], slack: 3 });
  });

  test.each([
    ['memory', { needs: { memoryBytes: 4 * GiB } }, {}],
    ['cap on guests', {}, { each: { cpus: 2 } }],
  ])("a sweep that a partner's %s holds to half its CPUs", (_, options, guests) => {
    const world = taughtWorld({ a: {}, b: { cpus: 4, rules: rulesWith({ guests }) } });
    expectRangesOfNewJobToHold(world, sweep(30, options), { slack: 1.3 });
  });
});

test('asking when a job will end does not move it in the queue', () => {
  const [unasked, asked] = [false, true].map((asks) => {
    const world = taughtWorld({ a: {}, b: { cpus: 3 } });
    world.b.finish(world.b.submit(sweep(4, { sites: ['b'] })));
    world.run(1_000);
    const last = Array.from({ length: 20 }, () => world.a.submit(TASK)).at(-1);
    world.run(15_000);
    if (asks) prospect(world.a, last);
    world.a.finish(last);
    return Math.round(world.nowMs / 1_000);
  });
  expect(asked).toBe(unasked);
});
