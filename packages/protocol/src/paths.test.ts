import { expect, test } from 'vitest';
import { mountPathProblem } from './paths.ts';

test.each(['/', '/tmp/env', '/var/tmp/env', '/usr/bin/python3', '/tasks', '/devel/x'])(
  '%s can be mounted',
  (path) => {
    expect(mountPathProblem(path)).toBeUndefined();
  },
);

test.each([
  ['/tmp', "is the task's own temporary directory"],
  ['/task', 'is a directory that each task has for itself'],
  ['/dev/shm/genome', 'lies in /dev, a directory that each task has for itself'],
])('%s cannot be mounted, since it %s', (path, problem) => {
  expect(mountPathProblem(path)).toBe(problem);
});
