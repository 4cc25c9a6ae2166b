import { range, uniq } from 'es-toolkit';
import { expect, test } from 'vitest';
import { FAULTS, simulateClaim } from './testing/claim-simulation.ts';

const SEEDS = range(2_000);

test("the script's effects appear once and whole, whoever dies at whichever step", () => {
  const runs = SEEDS.map((seed) => ({ seed, ...simulateClaim(seed) }));
  expect(runs.filter(({ problems }) => problems.length > 0).slice(0, 3)).toEqual([]);
  expect(uniq(runs.map(({ ending }) => ending))).toHaveLength(6);
});

test.each(FAULTS)('the checker finds the planted fault %s', (fault) => {
  expect(SEEDS.some((seed) => simulateClaim(seed, fault).problems.length > 0)).toBe(true);
});
