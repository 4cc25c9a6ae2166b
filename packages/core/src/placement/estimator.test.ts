import { describe, expect, test } from 'vitest';
import { seededRandom } from '../driver/random.ts';
import { GiB, jobSpec } from '../testing/site.ts';
import { World } from '../testing/world.ts';
import { draw, drawChances } from './draw.ts';

const estimate = (site, options) => site.request(({ view }) => view.estimate(jobSpec(options)));
const prospect = (site, job) => site.request(({ view }) => view.prospectOf(job));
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

  test('of a sweep is not led astray by a generous time limit', () => {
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

  test("counts a peer's bandwidth as it was seen, and nothing for inputs that it has", () => {
    const world = new World({ a: {}, b: {} });
    const withInput = (digit) => ({
      command: 'sleep 10',
      sites: ['b'],
      work: { inputs: { manifest: { hash: digit.repeat(64), bytes: 1 }, bytes: GiB } },
    });
    const stagingMs = (digit) => {
      const job = world.a.submit(withInput(digit));
      world.a.finish(job);
      return world.a.task(job).history[0].decision.candidates[0].stagingMs;
    };
    // Every transfer takes 5 ms in this world.
    expect([stagingMs('1'), stagingMs('2'), stagingMs('1')].map((ms) => ms > 1000)).toEqual([
      true,
      false,
      false,
    ]);
  });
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

  test('goes ahead with one task of a sweep, which then spreads', () => {
    const world = new World({ a: {}, b: { cpus: 8 } });
    teach(world.a, { sites: ['a'] });
    world.said();
    const { sites } = world.a.finish(world.a.submit({ command: 'sleep 10', tasks: 200, work }));
    expect(world.said().slice(0, 3)).toEqual([
      expect.stringMatching(/^a>b offer\+commit \d+$/),
      expect.stringMatching('accepted'),
      expect.stringMatching('running'),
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
