import { expect, test } from 'vitest';
import { fixedParent, globMatcher } from './glob.ts';

test.each([
  ['*.csv', ['a.csv', '.csv', 'dir.csv/inner'], ['a.csvx', 'dir/a.csv']],
  ['out', ['out', 'out/a/b'], ['outs', 'a/out']],
  ['**/x?', ['x1', 'a/b/x数'], ['x', 'a/x12']],
  ['r/[a-c1][!0]', ['r/bx', 'r/1-'], ['r/dx', 'r/a0']],
  ['a\\*[1', ['a*[1'], ['ab[1']],
  ['take[1].txt', ['take[1].txt', 'take1.txt'], ['take2.txt']],
  [`${'*a'.repeat(100)}b`, [`${'a'.repeat(250)}b`], ['a'.repeat(255)]],
])('%s', (pattern, matching, others) => {
  expect([...matching, ...others].filter(globMatcher(pattern))).toEqual(matching);
});

test('the fixed parent stops at the first wildcard', () => {
  expect(['a/b/c', 'a/*/c/d', 'c'].map(fixedParent)).toEqual(['a/b', 'a', '']);
});
