import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LEASE_MS } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const TASKS = 12;
const site = fc.constantFrom('a', 'b', 'c');
const fault = fc.record({
  afterMs: fc.oneof(fc.nat(50), fc.nat(2 * LEASE_MS)),
  kind: fc.constantFrom('crash', 'restart', 'cut', 'heal'),
  one: site,
  other: site,
});
/** What happens to each message in turn: the delay of each copy that arrives. */
const fates = fc.array(fc.oneof(fc.constant([10]), fc.array(fc.nat(3000), { maxLength: 2 })), {
  minLength: 1,
  size: 'medium',
});

test('under any faults every task ends once, and at-most-once means at most once', () => {
  const property = fc.property(
    fc.array(fault, { maxLength: 12 }),
    fates,
    fc.boolean(),
    (faults, fate, atMostOnce) => {
      const world = new World({ a: {}, b: { cpus: 2 }, c: { cpus: 2 } });
      let sent = 0;
      world.tamper = () => fate[sent++ % fate.length];
      const job = world.a.submit({ command: 'sleep 4', tasks: TASKS, atMostOnce });
      for (const { afterMs, kind, one, other } of faults) {
        world.run(afterMs);
        if (one !== other) world[kind](world[one], world[other]);
      }

      world.tamper = () => true;
      for (const each of world.sites) if (!each.driver) world.restart(each);
      for (const host of [world.b, world.c]) world.heal(world.a, host);
      const { closed } = world.a.finish(job);
      world.run(3 * LEASE_MS);

      const runs = world.sites.flatMap((each) => each.runs);
      expect(closed.succeeded + (atMostOnce ? closed.lost : 0)).toBe(TASKS);
      expect(world.a.count('closedTask')).toBe(TASKS);
      expect(new Set(runs).size).toBeGreaterThanOrEqual(closed.succeeded);
      if (atMostOnce) expect(new Set(runs).size).toBe(runs.length);
      for (const each of world.sites)
        expect([each.count('guest'), each.count('openTask'), each.tasks.size]).toEqual([0, 0, 0]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 150 });
});
