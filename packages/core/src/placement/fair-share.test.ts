import { describe, expect, test } from 'vitest';
import { GiB, jobSpec, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const ticketed = (users) => ({
  rules: rulesWith({ tickets: { byUser: new Map(Object.entries(users)), usual: 1 } }),
});

/** A task's index tells whose it is: ada's are below 100,000. */
const sweep = (owner, command, more) => {
  const first = owner === 'ada' ? 0 : 100_000;
  return { command, indices: [[first, first + 90_000, 1]], work: { owner }, ...more };
};

/** The mean number of the site's CPUs that ada holds, and that the others do. */
function heldCpus(world, site, durationMs) {
  const held = [0, 0];
  const samples = 500;
  for (let sample = 0; sample < samples; sample++) {
    world.run(durationMs / samples + 1);
    for (const task of site.tasks.values())
      if (!task.outcome) held[Number(task.index >= 100_000)] += task.cpus / samples;
  }
  return held;
}

/** The time from a job's submission to its end, which must come within ten minutes. */
function turnaroundMs(world, options) {
  const [startMs, job] = [world.nowMs, world.a.submit(options)];
  world.runUntil(() => !world.a.gateway.jobQueries.isOpen(job) || world.nowMs > startMs + 600_000);
  return world.nowMs - startMs;
}

describe.each([
  ['that may also run at home', {}],
  ['that also runs only there', { sites: ['b'] }],
])('beside a sweep %s', (_, where) => {
  test.each([
    ["another user's job", { work: { owner: 'bob' } }],
    ["the same user's interactive run", { work: { interactive: true } }],
    ["the same user's job", {}],
    ['a job of three CPUs', { work: { owner: 'bob' }, needs: { cpus: 3 } }],
    ["the same user's job of all four CPUs", { needs: { cpus: 4 } }],
    ['a job that needs much memory', { work: { owner: 'bob' }, needs: { memoryBytes: 7 * GiB } }],
  ])('%s gets its turn at a partner', (_, job) => {
    for (const seconds of [2, 60]) {
      const world = new World({ a: {}, b: { cpus: 4 } });
      // So that the sweep's tasks never end together.
      for (const share of [0.25, 0.5, 0.75])
        world.b.submit({ command: `sleep ${share * seconds}`, sites: ['b'] });
      world.a.submit(sweep('ada', `sleep ${seconds}`, { ...where, needs: { memoryBytes: GiB } }));
      world.run(5_000 * seconds);
      expect(turnaroundMs(world, { command: 'sleep 0.1', sites: ['b'], ...job })).toBeLessThan(
        3_500 * seconds,
      );
    }
  });
});

test.each([
  ['short tasks', 'sleep 4', 'sleep 4', {}],
  ['long tasks', 'sleep 30', 'sleep 30', {}],
  ['short tasks against long ones', 'sleep 4', 'sleep 15', {}],
  ['long tasks against short ones', 'sleep 15', 'sleep 4', {}],
  ['wide tasks against narrow ones', 'sleep 12', 'sleep 4', { needs: { cpus: 3 } }],
])("tickets of 3:1 give a partner's CPU time at 3:1, with %s", (_, hers, his, more) => {
  const world = new World({ a: ticketed({ ada: 3 }), b: { cpus: 8 } });
  world.a.submit(sweep('bob', his));
  world.run(60_000);
  world.a.submit(sweep('ada', hers, more));
  world.run(120_000);
  const [ada, bob] = heldCpus(world, world.b, 600_000);
  expect(ada / bob / 3).toBeCloseTo(1, 0.6);
  expect(ada + bob).toBeGreaterThan(7);
});

test('tickets of 3:1 hold at each of several partners', () => {
  const world = new World({ a: ticketed({ ada: 3 }), b: { cpus: 8 }, c: { cpus: 4 }, d: { cpus: 1 } });
  for (const owner of ['bob', 'ada']) world.a.submit(sweep(owner, 'sleep 15'));
  world.run(120_000);
  for (const site of [world.b, world.c, world.d]) {
    const [ada, bob] = heldCpus(world, site, 300_000);
    expect(ada / bob / 3).toBeCloseTo(1, 0.3);
  }
});

test('a queue of separate jobs, however long, gains nothing over one array and loses nothing to it', () => {
  const world = new World({ a: {}, b: { cpus: 4 } });
  world.a.request((gateway) => {
    for (let index = 0; index < 2_300; index++)
      gateway.submit(jobSpec({ command: 'sleep 20', indices: [[index, index, 1]] }));
  });
  world.a.submit(sweep('bob', 'sleep 4'));
  world.run(20_000);
  const [ada, bob] = heldCpus(world, world.b, 200_000);
  expect(ada / bob).toBeCloseTo(1, 0.5);
});

test.each([
  ['a sweep', sweep('bob', 'sleep 20')],
  ['one wide task', { command: 'sleep 9999', needs: { cpus: 8 }, work: { owner: 'bob' } }],
])('a user who has %s at one partner gets a turn at another', (_, elsewhere) => {
  const world = new World({ a: {}, b: { cpus: 4 }, c: { cpus: 8 } });
  world.a.submit({ ...elsewhere, sites: ['c'] });
  world.a.submit(sweep('ada', 'sleep 20', { sites: ['b'] }));
  world.run(50_000);
  expect(turnaroundMs(world, { sites: ['b'], work: { owner: 'bob' } })).toBeLessThan(45_000);
});

test("a job gets its turn beside the second runs of the same user's verified sweep", () => {
  const world = new World({ a: {}, b: { cpus: 4 }, c: { cpus: 8 } });
  world.a.submit(sweep('ada', 'sleep 20', { sites: ['b', 'c'], verify: 0.9999 }));
  world.run(50_000);
  expect(turnaroundMs(world, { sites: ['b'] })).toBeLessThan(45_000);
});

test('an idle user builds up no credit', () => {
  const world = new World({ a: {}, b: { cpus: 4 } });
  world.a.finish(world.a.submit({ sites: ['b'], work: { owner: 'bob' } }));
  world.a.submit(sweep('ada', 'sleep 2'));
  world.run(200_000);
  world.a.submit(sweep('bob', 'sleep 2'));
  const [ada, bob] = heldCpus(world, world.b, 100_000);
  expect(ada / bob).toBeCloseTo(1, 0.5);
});

test("a wide job gets its turn within the partner's cap", () => {
  const world = new World({ a: {}, b: { cpus: 16, rules: rulesWith({ guests: { each: { cpus: 4 } } }) } });
  world.a.submit(sweep('ada', 'sleep 2'));
  world.run(10_000);
  expect(turnaroundMs(world, { needs: { cpus: 4 }, work: { owner: 'bob' } })).toBeLessThan(8_000);
});

test.each([1, 4])("a job of %i CPUs gets its turn beside a third site's sweep of short tasks", (cpus) => {
  const world = new World({ a: {}, b: { cpus: 4 }, c: {} });
  world.c.submit(sweep('ada', 'sleep 2', { sites: ['b'] }));
  world.run(10_000);
  expect(turnaroundMs(world, { sites: ['b'], needs: { cpus } })).toBeLessThan(8_000);
});

describe('a sweep is not held back for a job that it does not delay', () => {
  const wide = { sites: ['b'], needs: { cpus: 4 }, work: { owner: 'bob' } };
  const long = { command: 'sleep 9999', indices: [[100_000, 100_000, 1]], sites: ['b'] };

  test.each([
    ['a long task of ours', 'a', {}, wide],
    ["a long task of the host's", 'b', {}, wide],
    ["the host's GPU", 'b', { gpus: 1 }, { ...wide, needs: { gpus: 1 } }],
  ])('because the job waits for %s', (_, site, needs, job) => {
    const world = new World({ a: {}, b: { cpus: 4, gpus: 1 } });
    world[site].submit({ ...long, needs });
    world.run(600_000);
    world.a.submit(sweep('ada', 'sleep 20'));
    world.a.submit(job);
    world.run(60_000);
    expect(heldCpus(world, world.b, 200_000)[0]).toBeGreaterThan(2.7);
  });

  test('because the job was cancelled', () => {
    const world = new World({ a: {}, b: { cpus: 4 } });
    world.b.submit({ command: 'sleep 30', sites: ['b'] });
    world.a.submit(sweep('ada', 'sleep 100'));
    world.run(40_000);
    const job = world.a.submit(wide);
    world.run(65_000);
    expect(world.a.gateway.jobQueries.whyWaiting(1, 50).ruledOut).toEqual([
      { site: 'b', obstacle: 'kept-for-other' },
    ]);
    world.a.cancel(job);
    world.run(1_000);
    expect(heldCpus(world, world.b, 5_000)[0]).toBeCloseTo(4);
  });
});
