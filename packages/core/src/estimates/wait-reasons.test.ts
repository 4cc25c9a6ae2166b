import { expect, test } from 'vitest';
import { GiB } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const LONG = { command: 'sleep 1000' };
const reasonOf = (site, job, index = 1) =>
  site.request(({ jobQueries }) => jobQueries.waitReasonOf(job, index));
const tally = (site, job) =>
  site
    .request(({ jobQueries }) => jobQueries.forecastsOf([job]).byJob.get(job).waits)
    .map(({ reason, tasks }) => `${tasks} ${reason.kind}`);

test("a task that its array's limit holds back waits for that, after a restart too", () => {
  const world = new World({ a: {}, b: { cpus: 4 } });
  const job = world.a.submit({ ...LONG, tasks: 12, concurrency: 2 });
  for (const _ of ['before', 'after']) {
    world.run(1_000);
    expect(reasonOf(world.a, job, 10)).toEqual({ kind: 'throttled', limit: 2 });
    expect([reasonOf(world.a, job, 1), tally(world.a, job)]).toEqual([undefined, ['10 throttled']]);
    world.restart(world.a);
  }
});

test.each([
  ['cpus', { cpus: 4 }],
  ['gpus', { gpus: 1 }],
  ['memory', { memoryBytes: 6 * GiB }],
])(
  'a task that is queued at home is short of %s, and the reasons of the other sites are listed',
  (shortage, needs) => {
    const world = new World({ a: { cpus: 4, gpus: 1 }, b: { cpus: 4, gpus: 1 } });
    world.a.submit({ ...LONG, needs, tasks: 2 });
    world.run(1_000);
    const job = world.a.submit({ needs });
    expect(reasonOf(world.a, job)).toMatchObject({
      kind: 'queued',
      site: 'a',
      shortage,
      ruledOut: [{ site: 'b', obstacle: 'full' }],
    });
  },
);

test('a sweep accounts for each of its waiting tasks once', () => {
  const world = new World({ a: {} });
  const job = world.a.submit({ ...LONG, tasks: 100 });
  world.run(10_000);
  expect(tally(world.a, job)).toEqual(['2 queued', '97 no-room']);
});

test('the reason follows the sites: no room, none connected, and then placed', () => {
  const world = new World({ a: {}, b: {}, c: {} });
  const ahead = world.b.submit({ ...LONG, sites: ['b'] });
  world.run(1_000);
  const job = world.a.submit({ ...LONG, sites: ['b'] });
  expect(reasonOf(world.a, job)).toMatchObject({
    kind: 'no-room',
    ruledOut: [{ site: 'b', obstacle: 'full' }],
  });
  world.cut(world.a, world.b);
  expect(reasonOf(world.a, job)).toMatchObject({
    kind: 'no-site',
    ruledOut: [{ site: 'b', obstacle: 'disconnected' }],
  });
  world.b.cancel(ahead);
  world.heal(world.a, world.b);
  world.runUntil(() => world.a.task(job));
  expect(reasonOf(world.a, job)).toEqual({ kind: 'starting', site: 'b' });
  world.run(1_000);
  world.cut(world.a, world.b);
  expect(reasonOf(world.a, job)).toEqual({ kind: 'site-away', site: 'b' });
});

test('a task waits for the jobs that have yet to end, and under --verify for a second site', () => {
  const world = new World({ a: {}, b: {} });
  const jobs = [world.a.submit({ ...LONG, sites: ['b'] }), world.a.submit({ sites: ['a'] })];
  const dependant = world.a.submit({ after: jobs.map((job) => ({ job, mustSucceed: true })) });
  const verified = world.a.submit({ verify: 0.99 });
  world.run(10_000);
  expect(reasonOf(world.a, dependant)).toEqual({ kind: 'dependency', jobs: [jobs[0]] });
  expect(reasonOf(world.a, verified)).toMatchObject({
    kind: 'no-room',
    isRecheck: true,
    ruledOut: [
      { site: 'b', obstacle: 'full' },
      { site: 'a', obstacle: 'voted' },
    ],
  });
});
