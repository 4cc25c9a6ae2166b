import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { allowedCpus, chooseCpus } from './cpu-affinity.ts';

test('the CPUs that a site may use are read from ranges and single numbers', () => {
  expect(allowedCpus('Cpus_allowed:\t10e\nCpus_allowed_list:\t1-3,8\n')).toEqual([1, 2, 3, 8]);
  expect(allowedCpus()).toHaveLength(availableParallelism());
});

test.each([
  ['the free ones', 2, [1, 8], [2, 3]],
  ['the least shared, where a site lends more than it has', 1, [1, 1, 2, 2, 3, 8, 8], [3]],
  ['no set at all, if it may have every one', 4, [], []],
])('a task gets %s', (_name, count, inUse, chosen) => {
  expect(chooseCpus(count, [1, 2, 3, 8], inUse).sort()).toEqual(chosen);
});
