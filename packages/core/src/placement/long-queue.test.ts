import { expect, test } from 'vitest';
import { jobSpec } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

/** More jobs than one round of placement tries. */
const JOBS = 2_500;

function submitMany(site, options) {
  site.request((gateway) => {
    for (let job = 0; job < JOBS; job++) gateway.submit(jobSpec(options));
  });
}

test('a long queue of separate jobs keeps a peer busy', () => {
  const world = new World({ a: { cpus: 1 }, b: { cpus: 4 } });
  submitMany(world.a, { command: 'sleep 1' });
  world.run(10_000);
  expect(world.b.runs.length).toBeGreaterThanOrEqual(0.9 * 4 * 10);
});

test('a job that can move is found behind a long queue of those that cannot', () => {
  const world = new World({ a: { cpus: 1 }, b: { cpus: 1 } });
  world.b.submit({ command: 'sleep 2', sites: ['b'] });
  world.run(500);
  submitMany(world.a, { command: 'sleep 1000', sites: ['a'] });
  const job = world.a.submit();
  world.run(20_000);
  expect(world.a.history(job)).toEqual(['b completed']);
});

test('a change of rules reaches the last job of a long queue', () => {
  const world = new World({ a: { cpus: 1 } });
  const { a } = world;
  a.administer('drain', 'all');
  submitMany(a, { command: 'sleep 1000' });
  world.run(500);
  expect(a.gateway.jobQueries.whyWaiting(JOBS, 1).ground).toBe('nowhere');
  a.administer('resume');
  world.run(500);
  expect(a.gateway.jobQueries.whyWaiting(JOBS, 1).ground).toBe('only-choice');
});

test("the site's task totals follow starts, ends, cancels and a restart", () => {
  const world = new World({ a: { cpus: 2 } });
  const { a } = world;
  const tasks = () => a.gateway.siteQueries.stats().tasks;
  const first = a.submit({ command: 'sleep 10', tasks: 100 });
  const dependant = a.submit({ tasks: 7, after: [{ job: first, mustSucceed: true }] });
  world.run(15_000);
  expect(tasks()).toEqual({ waiting: 103, running: 2 });

  world.restart(a);
  world.run(1_000);
  expect(tasks()).toEqual({ waiting: 103, running: 2 });

  a.cancel(first);
  a.finish(dependant);
  expect(tasks()).toEqual({ waiting: 0, running: 0 });
});
