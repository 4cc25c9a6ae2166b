import { describe, expect, test } from 'vitest';
import { GiB, jobSpec } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { draw, drawChances } from '../placement/draw.ts';
import { seededRandom } from '../util/random.ts';
import { HOUR_MS } from '../util/time.ts';

const estimate = (site, options) => site.request(({ jobQueries }) => jobQueries.estimate(jobSpec(options)));
const prospect = (site, job) => site.request(({ jobQueries }) => jobQueries.forecastsOf([job]).overall);
const teach = (site, options) => site.finish(site.submit({ command: 'sleep 10', tasks: 8, ...options }));
const runtimeAt = (site, where) =>
  estimate(site, { command: 'sleep 10' }).sites.find((each) => each.site === where).runtimeMs;

describe('an estimate', () => {
  test('of a sweep is near what it then takes, narrows as it runs, and submits nothing', () => {
    const world = new World({ a: { cpus: 2 }, b: { cpus: 6 } });
    teach(world.a);
    world.run(1000);
    const sweep = { command: 'sleep 10', tasks: 400 };
    const { likelyMs, sites } = estimate(world.a, sweep);
    expect([world.a.count('openJob'), sites.map(({ site }) => site)]).toEqual([0, ['b', 'a']]);

    const [beganMs, job] = [world.nowMs, world.a.submit(sweep)];
    world.run(250_000);
    const halfway = prospect(world.a, job);
    world.a.finish(job);
    const tookMs = world.nowMs - beganMs;
    expect(likelyMs / tookMs).toBeCloseTo(1, 1);
    expect(halfway.likelyMs / (tookMs - 250_000)).toBeCloseTo(1, 1);
  });

  test('of a sweep is not misled by a generous time limit', () => {
    const { a } = new World({ a: {} });
    const work = { timeLimitMs: 86_400_000 };
    teach(a, { work });
    expect(estimate(a, { command: 'sleep 10', tasks: 100, work }).lateMs / 1_000_000).toBeCloseTo(1, 1);
  });

  test('tells a hopeless deadline from a safe one', () => {
    const world = new World({ a: {} });
    teach(world.a);
    const [hopeless, safe] = [5_000, 60_000].map(
      (deadlineMs) => estimate(world.a, { command: 'sleep 10', deadlineMs }).deadlineChance,
    );
    expect([hopeless < 0.05, safe > 0.95]).toEqual([true, true]);
  });

  test('is corrected when a task outlives it, and the task is not ended', () => {
    const world = new World({ a: {} });
    teach(world.a);
    world.a.slowness = 100;
    const job = world.a.submit({ command: 'sleep 10' });
    world.run(200_000);
    expect(prospect(world.a, job).likelyMs).toBeGreaterThan(50_000);
    expect(world.a.finish(job).closed.succeeded).toBe(1);
  });

  test("follows within 30 tasks when a site's speed halves", () => {
    const world = new World({ a: {}, b: {} });
    teach(world.a, { sites: ['a'] });
    teach(world.a, { sites: ['b'], tasks: 100 });
    expect(runtimeAt(world.a, 'b') / 10_000).toBeCloseTo(1, 1);
    world.b.slowness = 2;
    teach(world.a, { sites: ['b'], tasks: 30 });
    expect([runtimeAt(world.a, 'b') / 20_000, runtimeAt(world.a, 'a') / 10_000]).toEqual([
      expect.closeTo(1, 1),
      expect.closeTo(1, 1),
    ]);
  });

  test("uses a site's gossip about one workload to judge it for another", () => {
    const world = new World({ a: {}, b: { slowness: 3 } });
    for (const site of [world.a, world.b]) teach(site, { command: 'sleep 4', sites: [site.name] });
    teach(world.a, { sites: ['a'] });
    expect(runtimeAt(world.a, 'b') / 30_000).toBeCloseTo(1, 0.5);
  });
});

describe('a job whose tasks overrun their prediction', () => {
  test('is given more time as they go on, and its deadline less chance', () => {
    const world = new World({ a: { cpus: 1 }, b: { cpus: 4 }, c: { cpus: 4 } });
    teach(world.a, { command: 'sleep 1', tasks: 18 });
    world.run(1_000);
    for (const site of world.sites) site.slowness = 40;
    const job = world.a.submit({ command: 'sleep 1', tasks: 18, deadlineMs: 45_000 });
    const [first, second, third] = [5_000, 10_000, 20_000].map((forMs) => {
      world.run(forMs);
      return prospect(world.a, job);
    });
    expect(first.earlyMs).toBeGreaterThan(5_000);
    expect(second.likelyMs).toBeGreaterThan(2 * first.likelyMs);
    // The second round will take at least as long as the first has so far.
    expect([third.earlyMs > 35_000, third.deadlineChance]).toEqual([true, 0]);
  });

  test('is not promised by its first, quick tasks', () => {
    const world = new World({ a: {} });
    const job = world.a.submit({ command: 'sleep 0.3', tasks: 12 });
    world.runUntil(() => world.a.runs.length === 6);
    world.a.slowness = 400;
    world.run(30_000);
    expect(prospect(world.a, job).earlyMs).toBeGreaterThan(30_000);
  });

  test('ends no sooner than a straggler, which is not taken as typical', () => {
    const world = new World({ a: { cpus: 4 } });
    teach(world.a, { command: 'sleep 1', tasks: 64 });
    // These leave one slot, so that only one task starts slow.
    world.a.submit({ command: 'sleep 1', tasks: 3 });
    world.run(100);
    world.a.slowness = 1_000;
    const job = world.a.submit({ command: 'sleep 1', tasks: 400 });
    world.runUntil(() => world.a.runs.length > 67);
    world.a.slowness = 1;
    world.run(99_000);
    const { likelyMs, lateMs } = prospect(world.a, job);
    expect([likelyMs > 40_000, lateMs < 250_000]).toEqual([true, true]);
  });

  test('has a range, and not its time limit alone', () => {
    const world = new World({ a: {} });
    const job = { command: 'sleep 2', work: { timeLimitMs: HOUR_MS } };
    teach(world.a, job);
    world.a.slowness = 10;
    const id = world.a.submit(job);
    world.run(16_000);
    const { earlyMs, likelyMs, lateMs } = prospect(world.a, id);
    expect([earlyMs < 4_000, likelyMs < 60_000, lateMs > 60_000]).toEqual([true, true, true]);
  });
});

describe('a job ends no sooner than', () => {
  const LONG = { command: 'sleep 100', work: { timeLimitMs: 180_000 } };
  const isNoSooner = (later, earlier) =>
    ['earlyMs', 'likelyMs', 'lateMs'].every((point) => later[point] >= earlier[point]);

  test.each([
    ['CPU', { a: {}, b: {} }, { sites: ['a'] }],
    ['GPU', { a: { cpus: 4, gpus: 1 } }, { needs: { gpus: 1 } }],
    ['partner', { a: {}, b: {} }, { sites: ['b'] }],
  ])('the one that holds its %s, however short earlier waits were', (_, sites, where) => {
    const world = new World(sites);
    for (let round = 0; round < 8; round++)
      world.a.finish([1, 2].map(() => world.a.submit({ command: 'sleep 0.1', ...where }))[1]);
    const ahead = world.a.submit({ ...LONG, ...where });
    world.run(1_000);
    const quick = { command: 'sleep 0.1', ...where };
    expect(isNoSooner(estimate(world.a, quick), prospect(world.a, ahead))).toBe(true);
    const job = world.a.submit(quick);
    for (const forMs of [0, 30_000]) {
      world.run(forMs);
      expect(isNoSooner(prospect(world.a, job), prospect(world.a, ahead))).toBe(true);
    }
  });

  test('those that are queued before it', () => {
    const world = new World({ a: {} });
    teach(world.a);
    const jobs = Array.from({ length: 10 }, () => world.a.submit({ command: 'sleep 10' }));
    world.run(100);
    expect(jobs.map((job) => Math.round(prospect(world.a, job).likelyMs / 10_000))).toEqual(
      jobs.map((_, at) => at + 1),
    );
  });

  test.each([
    ['a partner', { a: {}, b: { cpus: 4 } }, { sites: ['b'] }],
    ['any site', { a: {}, b: { cpus: 3 } }, {}],
  ])('the many that wait before it for %s', (_, sites, where) => {
    const world = new World(sites);
    teach(world.a, where);
    const jobs = Array.from({ length: 100 }, () => world.a.submit({ command: 'sleep 10', ...where }));
    world.run(1_000);
    const [beganMs, { earlyMs, lateMs }] = [world.nowMs, prospect(world.a, jobs[99])];
    expect(estimate(world.a, { command: 'sleep 10', ...where }).earlyMs).toBeGreaterThan(200_000);
    world.a.finish(jobs[99]);
    const tookMs = world.nowMs - beganMs;
    expect(earlyMs / tookMs).toBeCloseTo(1, 0.5);
    expect(lateMs / tookMs).toBeGreaterThan(0.95);
  });

  test('sharing its slots with later sweeps allows', () => {
    const world = new World({ a: {}, b: { cpus: 4 }, c: { cpus: 4 } });
    teach(world.a);
    world.run(2_000);
    const [first] = [1, 2, 3].map(() => world.a.submit({ command: 'sleep 10', tasks: 90 }));
    world.run(1_000);
    // Alone, it would take 100 s. All three take 300 s.
    const { earlyMs, lateMs } = prospect(world.a, first);
    expect([earlyMs < 110_000, lateMs > 250_000]).toEqual([true, true]);
  });

  test('the jobs of --after and its own work together, before it is submitted too', () => {
    const world = new World({ a: { cpus: 2 } });
    teach(world.a);
    const after = (job) => ({ command: 'sleep 10', after: [{ job, mustSucceed: true }] });
    const first = world.a.submit({ command: 'sleep 10', tasks: 5, concurrency: 1 });
    const second = world.a.submit(after(first));
    const third = estimate(world.a, { ...after(second), deadlineMs: 30_000 });
    expect(prospect(world.a, second).likelyMs / 60_000).toBeCloseTo(1, 1);
    expect(third.likelyMs / 70_000).toBeCloseTo(1, 1);
    expect([third.deadlineChance, third.sites[0].startsNow]).toEqual([0, false]);
  });

  test('the job that holds the only site left for its --verify', () => {
    const world = new World({ a: {}, b: {} });
    const ahead = world.a.submit({ ...LONG, sites: ['b'] });
    const job = world.a.submit({ verify: 0.99 });
    world.run(10_000);
    expect(isNoSooner(prospect(world.a, job), prospect(world.a, ahead))).toBe(true);
  });

  test.each([1, 12])('the further runs of --verify allow, with %i tasks', (tasks) => {
    const world = new World({ a: {}, b: { cpus: 4 } });
    teach(world.a);
    world.run(1_000);
    const spec = { command: 'sleep 10', tasks, verify: 0.99 };
    const before = estimate(world.a, spec);
    const [beganMs, job] = [world.nowMs, world.a.submit(spec)];
    world.run(5_000);
    const underWay = prospect(world.a, job);
    world.a.finish(job);
    const tookMs = world.nowMs - beganMs;
    expect(before.likelyMs / tookMs).toBeCloseTo(1, 0.5);
    expect(underWay.likelyMs / (tookMs - 5_000)).toBeCloseTo(1, 0.5);
  });
});

test('no time is promised for a job that needs a site that is away, or waits for one that does', () => {
  const world = new World({ a: {}, b: {} });
  const running = world.a.submit({ command: 'sleep 100', sites: ['b'] });
  const verified = world.a.submit({ command: 'sleep 100', verify: 0.99 });
  const dependant = world.a.submit({ after: [{ job: running, mustSucceed: true }] });
  const havePromises = () =>
    [running, verified, dependant].map((job) => prospect(world.a, job) !== undefined);
  world.run(1_000);
  expect(havePromises()).toEqual([true, true, true]);
  world.crash(world.b);
  expect(havePromises()).toEqual([false, false, false]);
});

describe('a large shared input', () => {
  // A minute's transfer, at the speed that is assumed for a new link.
  const work = { inputs: { manifest: { hash: '1'.repeat(64), bytes: 1 }, bytes: 1.5 * GiB } };

  test('keeps one task at home, through a wait that is shorter than the transfer', () => {
    const { a } = new World({ a: {}, b: { cpus: 8 } });
    teach(a, { sites: ['a'] });
    a.submit({ command: 'sleep 10', sites: ['a'] });
    expect(a.finish(a.submit({ command: 'sleep 10', work })).sites).toEqual({ a: 1 });
  });

  test('goes ahead of a sweep, which then spreads', () => {
    const world = new World({ a: {}, b: { cpus: 8 } });
    teach(world.a, { sites: ['a'] });
    world.said();
    const { sites } = world.a.finish(world.a.submit({ command: 'sleep 10', tasks: 200, work }));
    expect(world.said().slice(0, 3)).toEqual([
      'a>b prefetch download',
      'b>a prefetched done',
      expect.stringMatching(/^a>b offer\+commit \d+,/),
    ]);
    expect(sites.b).toBeGreaterThan(160);
  });
});

test("a full site's wait is counted down from its advert", () => {
  const world = new World({ a: {}, b: {} });
  teach(world.a, { sites: ['a'], command: 'sleep 1' });
  teach(world.b, { sites: ['b'], command: 'sleep 1000' });
  world.b.slowness = 10;
  world.b.submit({ sites: ['b'], command: 'sleep 1000', tasks: 2 });
  const endsInMs = (afterMs) => {
    world.run(afterMs);
    return estimate(world.a, { sites: ['b'] }).sites[0].likelyMs;
  };
  expect([endsInMs(1_000), endsInMs(200_000)].map((ms) => Math.round(ms / 100_000))).toEqual([20, 18]);
});

test('a deadline sends a task to the site that can meet it', () => {
  const forecast = (site, waitMs, deadlineChance) => ({
    forecast: { site, waitMs, stagingMs: 0, runtimeMs: 10_000, doubt: 0.3, survival: 1, deadlineChance },
  });
  const oddsOfSoon = (...chances) => {
    const ranking = draw(
      [forecast('soon', 0, chances[0]), forecast('later', 1_000, chances[1])],
      seededRandom(1),
    );
    return drawChances(ranking)[ranking.findIndex(({ site }) => site === 'soon')];
  };
  expect(oddsOfSoon()).toBeLessThan(0.7);
  expect(oddsOfSoon(0.9, 0.1)).toBeGreaterThan(0.99);
});

test('the tighter of two gaps is drawn more often, and the stated odds are those of the draw', () => {
  const decisions = Array.from({ length: 200 }, (_, seed) => {
    const { a } = new World({ a: {}, b: { cpus: 2 }, c: { cpus: 2_000 } }, 7919 * (seed + 1));
    const job = a.submit({ sites: ['b', 'c'] });
    return a.task(job).attempts[0].decision.candidates;
  });
  const odds = drawChances(decisions[0])[decisions[0].findIndex(({ site }) => site === 'b')];
  expect(odds).toBeGreaterThan(0.6);
  expect(decisions.filter(([{ site }]) => site === 'b').length / 200).toBeCloseTo(odds, 0.7);
});
