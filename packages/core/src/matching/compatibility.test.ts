import { describe, expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';

const site = (level, libc = 'glibc-2.36', cpus = 1) => ({
  cpus,
  abi: { cpuLevel: `x86-64-v${level}`, libc },
});
const SIGILL = { cause: 'signal', exitCode: 132 };
const NO_LIBC = { cause: 'exit-code', exitCode: 1, missingLibc: 'glibc-2.34' };

function spoiled(world, names, outcome = SIGILL) {
  for (const name of names) world[name].spoil = outcome;
  return world;
}

describe('matching', () => {
  const world = () =>
    new World({ a: site(2, 'glibc-2.28'), old: site(2, 'glibc-2.17'), new: site(3), unknown: {} });
  const sitesUsed = ({ a }, needs) => Object.keys(a.finish(a.submit({ tasks: 12, needs })).sites).sort();

  test("a job's programs rule out only the partners that are known to be too old", () => {
    expect(sitesUsed(world(), { programs: { libc: 'glibc-2.34' } })).toEqual(['a', 'new', 'unknown']);
    expect(sitesUsed(world(), { programs: { libc: 'musl', cpuLevel: 'x86-64-v4' } })).toEqual([
      'a',
      'unknown',
    ]);
  });

  test('a level that the user gave must be known, at home too', () => {
    expect(sitesUsed(world(), { cpuLevel: 'x86-64-v3' })).toEqual(['new']);
  });

  test.each([
    [
      'old',
      { programs: { libc: 'glibc-2.34' } },
      "old has glibc-2.17, and the job's programs need glibc-2.34",
    ],
    ['new', { cpuLevel: 'x86-64-v4' }, 'new has x86-64-v3, and the job needs x86-64-v4'],
    ['unknown', { cpuLevel: 'x86-64-v2' }, 'unknown does not know that any of its nodes has x86-64-v2'],
  ])('a refusal says what %s has', (name, needs, message) => {
    expect(() => world().a.submit({ sites: [name], needs })).toThrow(message);
  });
});

describe('a program that is too new for some sites', () => {
  test.each([SIGILL, NO_LIBC])('costs few attempts, no retry and no rating: %j', (outcome) => {
    const old = site(2, 'glibc-2.17');
    const world = new World({ a: site(3), b: old, c: old, d: site(3), unknown: {} });
    const { a, b, c, d, unknown } = spoiled(world, ['b', 'c', 'unknown'], outcome);
    const before = a.peer('b').standing.finishes;
    expect(a.finish(a.submit({ tasks: 40, command: 'sleep 20' })).closed.succeeded).toBe(40);
    expect(b.runs.length + c.runs.length + unknown.runs.length).toBe(3);
    expect(d.runs.length).toBeGreaterThan(15);
    expect(a.peer('b').standing.finishes).toEqual(before);
    expect(a.peer('b').failureRates.software).toBe(0);
  });

  test('keeps away from a site of the same level that it has not tried, across a restart', () => {
    const world = spoiled(new World({ a: site(3), b: site(2), c: site(2) }), ['b', 'c']);
    const { a, b, c } = world;
    world.cut(a, c);
    const job = a.submit({ tasks: 20, command: 'sleep 20' });
    world.run(30_000);
    world.heal(a, c);
    world.restart(a);
    world.run(5_000);
    expect(a.gateway.jobQueries.whyWaiting(job, 20).ruledOut).toEqual([
      { site: 'c', obstacle: 'no-newer' },
      { site: 'b', obstacle: 'too-old' },
    ]);
    expect(a.finish(job).closed.succeeded).toBe(20);
    // b is sent its second task before the first has ended.
    expect([b.runs.length, c.runs.length]).toEqual([2, 0]);
  });

  test('goes on using a site of the same level at which it has run', () => {
    const { a } = spoiled(new World({ a: site(3), b: site(3), c: site(3) }), ['b']);
    expect(a.finish(a.submit({ tasks: 30, command: 'sleep 20' })).sites.c).toBeGreaterThan(10);
  });

  test('tries another site of the same level if --sites leaves no better', () => {
    const { a } = spoiled(new World({ a: site(4), b: site(4), c: site(4), d: site(4) }), ['b', 'c']);
    expect(a.finish(a.submit({ tasks: 9, sites: ['b', 'c', 'd'] })).sites).toEqual({ d: 9 });
  });

  test('leaves a home that is too old', () => {
    const { a } = spoiled(new World({ a: site(2), b: site(3) }), ['a']);
    const job = a.submit();
    a.finish(job);
    expect(a.history(job)).toEqual(['a signal', 'b completed']);
  });

  test('is not run twice under --at-most-once, but its other tasks keep away', () => {
    const { a, b } = spoiled(new World({ a: site(3), b: site(2) }), ['b']);
    const { closed } = a.finish(a.submit({ tasks: 20, command: 'sleep 20', atMostOnce: true }));
    expect(closed).toMatchObject({ succeeded: 18, failed: 2 });
    expect(a.runs.length + b.runs.length).toBe(20);
  });
});

describe('a program that executes an illegal instruction everywhere', () => {
  const names = [...'abcdefgh'];
  const world = (options) =>
    spoiled(new World(Object.fromEntries(names.map((name) => [name, options]))), names);

  test.each([
    [site(3), {}, 3],
    [{}, {}, 3],
    [site(3), { sites: ['b'] }, 1],
    [site(3), { sites: ['b'], retries: 2 }, 3],
    [site(3), { sites: names.slice(1) }, 3],
  ])("is soon the user's failure: %j %j", (options, spec, mostAttempts) => {
    const { a } = world(options);
    const job = a.submit({ tasks: 10, ...spec });
    expect(a.finish(job)).toMatchObject({ closed: { failed: 10 }, causes: { signal: 10 } });
    const attempts = Array.from({ length: 10 }, (_, at) => a.history(job, at + 1).length);
    expect(Math.max(...attempts)).toBeLessThanOrEqual(mostAttempts);
    expect(a.peer('b').standing.finishes.firstHand.failures).toBe(0);
  });

  test('in one task alone does not keep the rest of a sweep at home', () => {
    const world = new World({ a: site(3), b: site(3) });
    const { a, b } = world;
    const job = a.submit({ tasks: 40, command: 'sleep 20' });
    world.runUntil(() => b.runs.length > 0);
    const runsIt = (at) =>
      [...at.tasks.values()].some(({ index, outcome }) => index === b.runs[0] && !outcome);
    world.runUntil(() => {
      for (const each of [a, b]) each.spoil = runsIt(each) ? SIGILL : undefined;
      return !a.gateway.jobQueries.isOpen(job);
    });
    expect(a.finish(job).closed).toMatchObject({ succeeded: 39, failed: 1 });
    expect(b.runs.length).toBeGreaterThan(15);
  });
});
