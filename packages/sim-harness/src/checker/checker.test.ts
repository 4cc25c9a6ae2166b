import { expect, test } from 'vitest';
import { Checker } from './checker.ts';

const TASK = 'a/1/1';
const acknowledged = { kind: 'acknowledged', tasks: [TASK], atMostOnce: true };
const started = (attempt) => ({ kind: 'started', site: 'a', task: TASK, attempt, cpus: 1 });
const ended = (attempt) => ({ kind: 'ended', attempt, result: `of ${attempt}` });
const accepted = (attempt) => ({
  kind: 'closed',
  task: TASK,
  state: 'succeeded',
  attempt,
  result: `of ${attempt}`,
});

const placed = (attempt, committed) => ({ kind: 'placed', task: TASK, attempt, committed });
const ran = (attempt) => [placed(attempt, true), started(attempt), ended(attempt)];
const snapshot = { kind: 'snapshot', site: 'a', lastJob: 1 };
const rolledBack = { kind: 'rolled-back', site: 'a' };

test.each([
  [[started('1'), ended('1'), accepted('1')], []],
  [[started('1'), ended('1')], ['never ended']],
  [[started('1'), accepted('1')], ['did not make']],
  [[{ kind: 'closed', task: TASK, state: 'cancelled' }], ['nobody asked for']],
  [
    [started('1'), started('2'), ended('1'), ended('2'), accepted('1'), accepted('2')],
    ['more than its CPUs', 'ended twice', 'ran 2 times'],
  ],
  [[snapshot, ...ran('1'), accepted('1'), rolledBack, ...ran('2'), accepted('2')], []],
  [[...ran('1'), snapshot, rolledBack, ...ran('2'), accepted('2')], ['ran 2 times']],
  [
    [...ran('1'), accepted('1'), snapshot, rolledBack, accepted('2')],
    ['ended twice', 'did not make'],
  ],
  [
    [snapshot, ...ran('1'), rolledBack, placed('1'), accepted('1')],
    ['issued twice', 'did not make'],
  ],
  [[snapshot, ...ran('1'), ...ran('2'), rolledBack, ...ran('3'), accepted('3')], ['ran 2 times']],
  [
    [snapshot, ...ran('1'), accepted('1'), rolledBack],
    ['never ended', 'the store now says'],
  ],
])('history %#', (observations, violations) => {
  const checker = new Checker({ a: 1 });
  const stored = new Map(
    observations.filter(({ kind }) => kind === 'closed').map(({ task, state }) => [task, state]),
  );
  for (const observation of [acknowledged, ...observations, { kind: 'settled', leftovers: [], stored }])
    checker.record(observation);
  expect(checker.violations).toEqual(violations.map((text) => expect.stringContaining(text)));
});
