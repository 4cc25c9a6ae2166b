import { expect, test } from 'vitest';
import { chooseEvictions } from './eviction.ts';

const ITEMS = [
  { name: 'new', bytes: 10, usedAtMs: 40, isInUse: false },
  { name: 'busy', bytes: 50, usedAtMs: 10, isInUse: true },
  { name: 'middle', bytes: 10, usedAtMs: 30, isInUse: false },
  { name: 'old', bytes: 30, usedAtMs: 20, isInUse: false },
];

test.each([
  [100, 0, []],
  [99, 0, ['old']],
  [70, 0, ['old']],
  [69, 0, ['old', 'middle']],
  [0, 0, ['old', 'middle', 'new']],
  [100, 31, ['old', 'middle']],
])(
  'a cache of at most %i bytes, with nothing from before %i, loses %j',
  (maxBytes, expiredBeforeMs, names) => {
    expect(chooseEvictions(ITEMS, { maxBytes, expiredBeforeMs }).map(({ name }) => name)).toEqual(names);
  },
);
