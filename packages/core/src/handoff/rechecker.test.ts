import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { jobKey } from '../jobs/job.ts';
import { decidingAttempt } from '../jobs/task.ts';
import { seededRandom } from '../util/random.ts';
import { RECHECK_PAGE_TASKS } from './rechecker.ts';
import { SPOT_CHECK_ONE_IN } from './verifier.ts';

const SEED = 2;
const printing = (digit) => ({ stdout: { hash: digit.repeat(64), bytes: 1 } });
const [RIGHT, WRONG] = [printing('0'), printing('c')];

/**
 * Each site's result alone is enough for --verify 0.99. Real spot checks are random, and may find a faulty site at its
 * first result or not within one job. So here none is made until a test calls `world.spotCheck()`.
 */
function wellRated(sites = { a: {}, b: {}, c: {} }) {
  const random = seededRandom(SEED);
  let isChecking = () => false;
  const below = (limit) => (limit === SPOT_CHECK_ONE_IN ? Number(!isChecking()) : random.below(limit));
  const world = new World({ ...sites, a: { ...sites.a, draws: { below } } }, SEED);
  // Every result is checked until site c has been caught in the job.
  world.spotCheck = (job) => {
    let isCaught = false;
    isChecking = () => {
      isCaught ||= Boolean(progressOf(world, job)?.caught);
      return !isCaught;
    };
  };
  for (const site of world.sites) site.spoil = RIGHT;
  world.a.finish(world.a.submit({ tasks: 70, verify: world.sites.length > 2 ? 0.9999 : 0.995 }));
  return world;
}

const progressOf = ({ a }, job) => a.read('openProgress', jobKey(job));

/** The indices of the tasks that the store shows as having succeeded with c's wrong result. */
function wrongResults({ a }, job) {
  const tasks = [...(a.tables.get('closedTask')?.values() ?? [])].map((text) => JSON.parse(text));
  return tasks
    .filter((task) => task.job === job && task.state === 'succeeded')
    .filter((task) => decidingAttempt(task).outcome.stdout.hash === WRONG.stdout.hash)
    .map(({ index }) => index);
}

/** Runs a job until two wrong results of site c have been accepted. */
function withWrongResults({ isSpotChecked = true, ...options } = {}) {
  const world = wellRated();
  const job = world.a.submit({ tasks: 200, verify: 0.99, ...options });
  // The first tasks of a sweep all run twice, and would expose c at once.
  world.run(12_000);
  world.c.spoil = WRONG;
  while (wrongResults(world, job).length < 2) world.run(500);
  expect(progressOf(world, job).caught).toBeUndefined();
  if (isSpotChecked) world.spotCheck(job);
  return { world, job };
}

test('results that rest only on a site that is later outvoted are checked again', () => {
  const { world, job } = withWrongResults();
  const { closed, causes, sites, resultBytes } = world.a.finish(job);
  expect([wrongResults(world, job), closed.succeeded, causes]).toEqual([[], 200, { completed: 200 }]);
  expect(Object.values(sites).reduce((sum, tasks) => sum + tasks)).toBe(200);

  const histories = Array.from({ length: 200 }, (_, at) => world.a.history(job, at + 1));
  expect(histories).not.toContainEqual(['c completed']);
  expect(histories).toContainEqual(['b completed']);
  expect(resultBytes).toBe(histories.flat().length);
  expect(world.a.gateway.siteQueries.stats().tasks).toEqual({ waiting: 0, running: 0 });
  expect(world.a.peer('c').standing.avoided).toBe('wrong-results');
});

test.each([0, 3, 40])('also after a crash %i steps after it was caught', (steps) => {
  const { world, job } = withWrongResults({ tasks: 120 });
  world.runUntil(() => progressOf(world, job).caught);
  // From here on nothing but the job's own record can tell of the fault.
  world.c.spoil = RIGHT;
  for (let step = 0; step < steps; step++) world.step();
  world.restart(world.a);
  expect([world.a.finish(job).closed.succeeded, wrongResults(world, job)]).toEqual([120, []]);
});

test('a job whose tasks have all ended stays open until the search is over, and the job after it waits', () => {
  const { world, job } = withWrongResults();
  const later = world.a.submit({ indices: [[999, 999, 1]], after: [{ job, mustSucceed: true }] });
  // The store cannot be read until every task has ended.
  world.a.failsToRead = true;
  world.runUntil(() => progressOf(world, job).closed.succeeded === 200);
  world.run(30_000);
  expect(wrongResults(world, job)).not.toEqual([]);
  expect([progressOf(world, job).finishedAt, progressOf(world, later).awaits]).toEqual([undefined, [job]]);

  world.a.failsToRead = false;
  world.runUntil(() => world.sites.some(({ runs }) => runs.includes(999)));
  expect([progressOf(world, job), wrongResults(world, job)]).toEqual([undefined, []]);
});

test('a site that is outvoted in one job is doubted by every verified job that is open', () => {
  const { world, job } = withWrongResults({ isSpotChecked: false });
  // From here on it spoils only the other job.
  const other = world.a.submit({ tasks: 6, verify: 0.9999, work: { owner: 'bob' } });
  const isOfOther = () => world.c.launches.at(-1).attempt.job === other;
  Object.defineProperty(world.c, 'spoil', { get: () => (isOfOther() ? WRONG : RIGHT) });
  world.a.finish(job);
  expect(wrongResults(world, job)).toEqual([]);
});

test('a repaired site is trusted again within the same job', () => {
  const { world, job } = withWrongResults({ tasks: 400 });
  world.runUntil(() => progressOf(world, job).caught);
  world.c.spoil = RIGHT;
  world.a.finish(job);
  const last = Array.from({ length: 50 }, (_, at) => world.a.history(job, 400 - at));
  expect(wrongResults(world, job)).toEqual([]);
  expect(last).toContainEqual(['c completed']);
});

test('a cancelled job keeps no such result either', () => {
  const { world, job } = withWrongResults();
  world.runUntil(() => progressOf(world, job).caught);
  world.a.cancel(job);
  const { closed } = world.a.finish(job);
  expect([wrongResults(world, job), closed.succeeded + closed.cancelled]).toEqual([[], 200]);
});

test('where two sites differ and no third can say which is wrong, neither is trusted on its own', () => {
  const { world, job } = withWrongResults({ sites: ['a', 'c'] });
  const { causes } = world.a.finish(job);
  expect([wrongResults(world, job), Object.keys(causes).sort()]).toEqual([
    [],
    ['completed', 'not-deterministic'],
  ]);
});

test('of a large job only a page or two of reopened tasks are in memory at once', () => {
  const tasks = 4 * RECHECK_PAGE_TASKS;
  const world = wellRated({ a: {}, b: {}, c: { cpus: 64 } });
  const job = world.a.submit({ tasks, verify: 0.99 });
  world.runUntil(() => progressOf(world, job).sites.c > 3 * RECHECK_PAGE_TASKS);
  world.c.spoil = WRONG;
  world.spotCheck(job);
  let most = 0;
  world.runUntil(() => {
    most = Math.max(most, world.a.count('openTask'));
    return !world.a.gateway.jobQueries.isOpen(job);
  });
  expect([world.a.finish(job).closed.succeeded, wrongResults(world, job)]).toEqual([tasks, []]);
  expect([most > RECHECK_PAGE_TASKS, most < 2.5 * RECHECK_PAGE_TASKS]).toEqual([true, true]);
});
