import { expect, test } from 'vitest';
import { EarlierOutputs } from './earlier-outputs.ts';

const SENT_AT = 1_000;
const file = (path, text, mtimeMs = 0) => ({
  path,
  content: { hash: text, bytes: 1 },
  executable: false,
  mtimeUs: 1000 * mtimeMs,
});
const link = (path, target) => ({ path, link: target, executable: false });

/** One task's outputs. By default its job was submitted at 100, and the task ran after the copies were sent. */
const wrote = (
  job,
  entries,
  { ran = [2_000, 3_000], index = 0, directory = '/w', cause = 'completed' } = {},
) => [
  { id: job, submittedAt: 100, directory },
  { id: { task: index }, site: 'b', decision: { at: ran[0] }, endedAt: ran[1], outcome: { cause } },
  entries,
];
const EARLY = { ran: [200, 300] };
const LATER = { ran: [3_000, 4_000] };

/** The later job's inputs as "path=content", or why it cannot run. */
function seen(copies, writes, { patterns = [], links = [], directory = '/w' } = {}) {
  const refresh = { patterns, links, absent: [], each: [], isDue: true };
  try {
    const outputs = new EarlierOutputs({ submittedAt: SENT_AT, directory }, refresh, copies);
    for (const write of writes) outputs.add(...write);
    const inputs = outputs.refreshed(copies, patterns);
    return inputs.map(({ entry }) => `${entry.path}=${entry.content?.hash ?? entry.link}`).join(' ');
  } catch (error) {
    if (!error.failure) throw error;
    return error.failure.cause;
  }
}

const old = file('x', 'old');
const [one, two] = [file('x', 'one'), file('x', 'two')];

test.each([
  ['a file that is written after the copy was sent', [file('x', 'edited', 900)], [wrote(1, [one])], 'x=one'],
  ['a copy from before the earlier job', [old], [wrote(1, [one], EARLY)], 'x=one'],
  ['a copy that was fetched', [file('x', 'one', 900)], [wrote(1, [one], EARLY)], 'x=one'],
  ['a copy that was changed since', [file('x', 'edited', 900)], [wrote(1, [one], EARLY)], 'input-stale'],
  ['a copy of unknown age', [{ ...old, mtimeUs: undefined }], [wrote(1, [one], EARLY)], 'input-stale'],
  [
    'a copy that was fetched in the middle of a chain',
    [file('x', 'one', 250)],
    [wrote(1, [one], EARLY), wrote(2, [two], { ran: [400, 500] })],
    'x=two',
  ],
  ['a file that no input names', [old], [wrote(1, [file('y', 'one')])], 'x=old'],
  ['two jobs in a row', [old], [wrote(1, [one]), wrote(2, [two], LATER)], 'x=two'],
  ['two jobs of which the first ran last', [old], [wrote(1, [one], LATER), wrote(2, [two])], 'input-clash'],
  ['two jobs at once', [old], [wrote(1, [one]), wrote(2, [two])], 'input-clash'],
  ['two tasks that agree', [old], [wrote(1, [one]), wrote(1, [one], { index: 1 })], 'x=one'],
  ['two tasks that differ', [old], [wrote(1, [one]), wrote(1, [two], { index: 1, ...LATER })], 'input-clash'],
  [
    'two tasks that differ, and a later job',
    [old],
    [wrote(1, [one]), wrote(1, [two], { index: 1 }), wrote(2, [file('x', 'three')], LATER)],
    'x=three',
  ],
  ['a task that met its time limit', [old], [wrote(1, [one], { cause: 'time-limit' })], 'x=one'],
  ['a result that was not confirmed', [old], [wrote(1, [one], { cause: 'unverified' })], 'input-stale'],
  ['a job from the directory above', [old], [wrote(1, [file('w/x', 'one')], { directory: '/' })], 'x=one'],
  ['a job from a directory below', [file('d/x', 'old')], [wrote(1, [one], { directory: '/w/d' })], 'd/x=one'],
  ['a namesake from elsewhere', [old], [wrote(1, [one], { directory: '/wx' })], 'input-stale'],
  ['an equal namesake from elsewhere', [one], [wrote(1, [one], { directory: '/v' })], 'x=one'],
])('%s', (_, copies, writes, expected) => {
  expect(seen(copies, writes)).toBe(expected);
});

test('a new file that tasks disagree on is left out of a directory, and is an error where it is named', () => {
  const writes = ['one', 'two'].map((text, index) =>
    wrote(1, [file('d/log', text), file(`d/${index}.csv`, text)], { index }),
  );
  expect(
    ['d', '**', 'd/*.csv', 'd/log', 'd/*'].map((pattern) => seen([], writes, { patterns: [pattern] })),
  ).toEqual([...Array(3).fill('d/0.csv=one d/1.csv=two'), 'input-clash', 'input-clash']);
});

test('a file that was read through a link follows its target, unless the link itself was moved', () => {
  const [copies, links] = [[file('latest/x', 'old')], [['latest/x', 'run1/x']]];
  const writing = (target) => [wrote(1, [link('latest', target), file('run1/x', 'one')])];
  expect(['run1', 'run2'].map((target) => seen(copies, writing(target), { links }))).toEqual([
    'latest/x=one',
    'input-stale',
  ]);
});
