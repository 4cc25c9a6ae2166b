import { expect, test } from 'vitest';
import { globsLikeMisses, HISTORY_LIMITS, NO_HISTORY, wantedBy, withLessons } from './history.ts';
import { writableTops } from './writable-tops.ts';

const lessons = (missed, used = []) => ({ missed, used, compiles: false });

test('a history is bounded, keeps misses first, and refuses paths that a host made up badly', () => {
  const many = Array.from({ length: 2 * HISTORY_LIMITS.paths }, (_, at) => `/data/${at}`);
  const odd = ['relative', '/a/../b', '/a\0', `/${'x'.repeat(5_000)}`];
  const { paths } = withLessons(NO_HISTORY, lessons([...odd, '/missed'], many));
  expect(paths).toHaveLength(HISTORY_LIMITS.paths);
  expect(paths.slice(0, 2).map(({ path }) => path)).toEqual(['/missed', '/data/0']);
});

test('a path that copies no longer use becomes a mere guess', () => {
  let history = withLessons(NO_HISTORY, lessons(['/data/old', '/data/ref']));
  for (let copy = 0; copy < 8; copy++) history = withLessons(history, lessons([], ['/data/ref']));
  const needed = wantedBy(history, true, undefined).filter(({ priority }) => priority === 'needed');
  expect(new Set(needed.map(({ path }) => path))).toEqual(new Set(['/data/ref']));
});

test('a miss suggests other numbers and files of its kind, and its own name is no glob', () => {
  expect(globsLikeMisses(withLessons(NO_HISTORY, lessons(['/d[x]/s3/r03.fq.gz'])))).toEqual([
    '/d\\[x]/s[0-9]*/r[0-9]*.fq.gz',
    '/d\\[x]/s3/*.fq.gz',
  ]);
});

test('directories share a writable tree if they share a disk, but never hide the system', () => {
  const deviceOf = (dir) => (dir.startsWith('/data/b') ? 2 : 1);
  const dirs = [
    '/home/ada/job',
    '/home/ada',
    '/scratch/ada/a',
    '/scratch/ada/b',
    '/data/a',
    '/data/b',
    '/var/x',
    '/var/y',
  ];
  expect(writableTops(dirs, deviceOf)).toEqual([
    '/data/a',
    '/data/b',
    '/home/ada',
    '/scratch/ada',
    '/var/x',
    '/var/y',
  ]);
});
