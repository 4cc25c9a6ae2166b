import { expect, test } from 'vitest';
import { outputsProblem } from './check-returned.ts';

test.each([
  [['out/a'], ['out'], true, undefined],
  [['anything'], [], true, undefined],
  [['out/a', 'Makefile'], ['out'], false, /"Makefile", which was not asked for/],
  [['out/a'], ['out', '*.csv'], true, /nothing for "\*.csv"/],
  [['out/a'], ['out', '*.csv'], false, undefined],
])('a host returns %j for %j (succeeded: %s)', (paths, patterns, complete, problem) => {
  const found = outputsProblem(
    paths.map((path) => ({ path })),
    { patterns, complete },
  );
  expect(found).toEqual(problem && expect.stringMatching(problem));
});
