import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { allowedCpus, boundTo, chooseCpus } from './cpu-affinity.ts';

test('the CPUs that a site may use are read from ranges and single numbers', () => {
  expect(allowedCpus('Cpus_allowed:\t10e\nCpus_allowed_list:\t1-3,8\n', '0-15\n')).toEqual([1, 2, 3, 8]);
  expect(allowedCpus()).toHaveLength(availableParallelism());
});

test('CPUs that are offline are left out', () => {
  expect(allowedCpus('Cpus_allowed_list:\t0-127\n', '0,2,4-5\n')).toEqual([0, 2, 4, 5]);
});

test.each([
  ['is bound to its CPUs', allowedCpus().slice(-1), process.env.PATH, 1],
  ['runs unbound where the kernel refuses them', [8191], process.env.PATH, availableParallelism()],
  ['runs unbound where there is no taskset', allowedCpus().slice(-1), '/nowhere', availableParallelism()],
])('a task %s', (_name, cpus, PATH, seen) => {
  const script = boundTo(cpus, `'${process.execPath}' -p 'os.availableParallelism()'`);
  expect(execFileSync('/bin/sh', ['-c', script], { env: { PATH }, encoding: 'utf8' })).toBe(`${seen}\n`);
});

test.each([
  ['the free ones', 2, [1, 8], [2, 3]],
  ['the least shared, where a site lends more than it has', 1, [1, 1, 2, 2, 3, 8, 8], [3]],
  ['no set at all, if it may have every one', 4, [], []],
])('a task gets %s', (_name, count, inUse, chosen) => {
  expect(chooseCpus(count, [1, 2, 3, 8], inUse).sort()).toEqual(chosen);
});
