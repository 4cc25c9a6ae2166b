import { expect, test } from 'vitest';
import { LEASE_MS } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

test('a host goes by the new lease as soon as an origin has shortened it', () => {
  const world = new World({ a: { leaseMs: 100 * LEASE_MS }, b: {} });
  world.a.finish(world.a.submit({ sites: ['b'] }));
  world.a.settings.leaseMs = 2_000;
  world.restart(world.a);
  world.run(500);

  // The second task waits behind the first for longer than the new lease.
  world.b.slowness = 4;
  world.a.submit({ tasks: 2, sites: ['b'] });
  world.runUntil(() => world.b.count('guest') === 2);
  world.crash(world.a);
  world.run(60_000);
  expect(world.b.runs).toEqual([1, 1]);
});
