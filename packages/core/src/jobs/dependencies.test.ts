import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';

const after = (job, mustSucceed = true) => ({ after: [{ job, mustSucceed }] });

test('a job waits for all of its dependencies, across a restart', () => {
  const world = new World({ a: { cpus: 4 }, b: { cpus: 4 } });
  const awaited = ['sleep 5', 'sleep 50'].map((command) => ({
    job: world.a.submit({ command }),
    mustSucceed: true,
  }));
  const job = world.a.submit({ indices: [[7, 7, 1]], after: awaited });
  world.run(10_000);
  world.restart(world.a);
  world.run(30_000);
  expect([world.a.runs, world.b.runs]).toEqual([[1, 1], []]);
  expect(world.a.finish(job).closed.succeeded).toBe(1);
});

test('a failure ends a whole chain, but not a job that waits only for an end', () => {
  const world = new World({ a: {} });
  let last = world.a.submit({ command: 'fail 60' });
  for (let link = 0; link < 3_000; link++) last = world.a.submit({ tasks: 2, ...after(last) });
  const cleanUp = world.a.submit(after(last, false));
  expect(world.a.finish(last)).toMatchObject({
    causes: { 'dependency-failed': 2 },
    failedDependency: last - 1,
  });
  expect([world.a.finish(cleanUp).closed.succeeded, world.a.runs.length]).toEqual([1, 2]);
});

test('a waiting job that is cancelled stays so', () => {
  const world = new World({ a: {} });
  const first = world.a.submit({ command: 'sleep 5' });
  const job = world.a.submit(after(first));
  world.a.cancel(job);
  world.a.finish(first);
  world.run(5_000);
  expect([world.a.finish(job).causes, world.a.runs]).toEqual([{ cancelled: 1 }, [1]]);
});
