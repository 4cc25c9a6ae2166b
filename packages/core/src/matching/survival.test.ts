import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';

const HOUR = { command: 'sleep 3600' };

/** b is twice as fast as c, and declares that a node of two CPUs fails every ten hours. */
function taught() {
  const world = new World({
    a: { leaseMs: 600_000, advertIntervalMs: 60_000 },
    b: {
      cpus: 4,
      slowness: 0.5,
      advertIntervalMs: 60_000,
      failureRates: { nodePerHour: 0.1, nodeCpus: 2, linkPerHour: 0.02, software: 0.05 },
    },
    c: { cpus: 4, advertIntervalMs: 60_000 },
  });
  world.a.finish(world.a.submit({ ...HOUR, sites: ['a'], tasks: 3 }));
  return world;
}

const decisionOn = (site, options) => site.task(site.submit({ ...HOUR, ...options })).attempts[0].decision;

test('survival is the product of each rate over the runtime and the width', () => {
  const [{ terms, survival }] = decisionOn(taught().a, {
    sites: ['b'],
    needs: { cpus: 4 },
    failuresPerHour: 0.5,
  }).candidates;
  const expected = {
    nodes: Math.exp(-0.2),
    link: Math.exp(-0.02),
    software: 0.95,
    job: Math.exp(-0.5),
    reports: 1,
  };
  for (const [term, chance] of Object.entries(expected)) expect(terms[term], term).toBeCloseTo(chance, 3);
  expect(survival).toBeCloseTo(0.95 * Math.exp(-0.72), 2);
});

test('a declared rate gives way to the observed one, which outlasts a restart', () => {
  const world = taught();
  const rate = (site) => world.a.peer(site).failureRates.nodePerHour;
  world.c.spoil = { cause: 'vanished', exitCode: undefined };
  world.a.finish(world.a.submit({ ...HOUR, sites: ['c'], tasks: 4, atMostOnce: true }));
  world.a.finish(world.a.submit({ ...HOUR, sites: ['b'], tasks: 40 }));
  world.restart(world.a);
  world.run(1_000);
  expect(rate('c')).toBeGreaterThanOrEqual(4 / 205);
  expect(rate('b')).toBeLessThan(0.095);
});

test('under the reliability objective a task waits for the reliable site, though another is idle', () => {
  const { a } = taught();
  const sweep = { ...HOUR, sites: ['b', 'c'], tasks: 8 };
  expect(a.finish(a.submit({ ...sweep, objective: 'reliability' })).sites).toEqual({ c: 8 });
  expect(a.finish(a.submit(sweep)).sites.b).toBeGreaterThan(0);
});

test('a least reliability rules a site out, and one that no site has is refused', () => {
  const { a } = taught();
  expect(decisionOn(a, { sites: ['b', 'c'], minReliability: 0.9 }).ruledOut).toContainEqual({
    site: 'b',
    obstacle: 'unreliable',
  });
  expect(() => a.submit({ ...HOUR, sites: ['b'], minReliability: 0.9 })).toThrow(
    /the best is b, at 0\.84.*Lower --min-reliability/,
  );
});
