import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { jobKey } from './job.ts';
import { indexKeys } from './job-index.ts';

test('a job is indexed under its present state and no earlier one, across a restart', () => {
  const world = new World({ a: {} });
  const filed = () => [...world.a.tables.get('jobIndex').keys()].sort();
  const [first, second] = ['sleep 10', 'fail 10'].map((command) => world.a.submit({ command }));
  const keys = (id, state) => indexKeys({ id, work: { owner: 'ada' } }, state);
  world.run(1_000);
  expect(filed()).toEqual([...keys(first, 'running'), ...keys(second, 'waiting')].sort());
  expect(filed()).toContain(`ada/waiting/${jobKey(second)}`);
  world.restart(world.a);
  world.a.finish(second);
  expect(filed()).toEqual([...keys(first, 'succeeded'), ...keys(second, 'failed')].sort());
});
