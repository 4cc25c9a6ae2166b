import { expect, test } from 'vitest';
import { Checker } from './checker.ts';

const acknowledged = { kind: 'acknowledged', tasks: ['t'], atMostOnce: true };
const started = (attempt) => ({ kind: 'started', site: 'a', task: 't', attempt, cpus: 1 });
const ended = (attempt) => ({ kind: 'ended', attempt, result: `of ${attempt}` });
const won = (attempt) => ({
  kind: 'closed',
  task: 't',
  state: 'succeeded',
  attempt,
  result: `of ${attempt}`,
});

test.each([
  [[started('1'), ended('1'), won('1')], []],
  [[started('1'), ended('1')], ['never ended']],
  [[started('1'), won('1')], ['did not make']],
  [[{ kind: 'closed', task: 't', state: 'cancelled' }], ['nobody asked for']],
  [
    [started('1'), started('2'), ended('1'), ended('2'), won('1'), won('2')],
    ['more than its CPUs', 'ended twice', 'ran 2 times'],
  ],
])('history %#', (happenings, violations) => {
  const checker = new Checker({ a: 1 });
  const stored = new Map(
    happenings.filter(({ kind }) => kind === 'closed').map(({ task, state }) => [task, state]),
  );
  for (const happening of [acknowledged, ...happenings, { kind: 'settled', leftovers: [], stored }])
    checker.see(happening);
  expect(checker.violations).toEqual(violations.map((text) => expect.stringContaining(text)));
});
