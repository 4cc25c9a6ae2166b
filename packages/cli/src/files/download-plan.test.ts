import { expect, test } from 'vitest';
import { DownloadPlan } from './download-plan.ts';

const file = (path, hash = 'same') => ({ path, content: { hash, bytes: 1 }, executable: false });

test('a file in one task and a directory in another is a conflict, and the rest is fetched', () => {
  const plan = new DownloadPlan(false);
  plan.add({ index: 1, files: [file('x'), file('d/ok')] });
  plan.add({ index: 2, files: [file('x/inner'), file('d/ok')] });
  expect([plan.conflicts, plan.entries.map(({ path }) => path)]).toEqual([
    [{ path: 'x', tasks: [1, 2] }],
    ['d', 'd/ok'],
  ]);
});

test("a module's version of a file replaces the one that it was given, and no other", () => {
  const plan = new DownloadPlan(false);
  plan.add({ index: 0, files: [file('x', 'a'), file('y', 'a')] }, 'a');
  plan.add({ index: 0, files: [file('x', 'b'), file('y', 'b')] }, 'b', ['a']);
  plan.add({ index: 0, files: [file('y', 'c')] }, 'c', ['a']);
  expect([plan.entries, plan.conflicts]).toMatchObject([
    [file('x', 'b')],
    [{ path: 'y', modules: ['b', 'c'] }],
  ]);
});

test.each(['../x', '/x', 'a/../../x'])(
  'the output %s is refused, whatever the gateway lets through',
  (path) => {
    expect(() => new DownloadPlan(true).add({ index: 1, files: [file(path)] })).toThrow('refused');
  },
);
