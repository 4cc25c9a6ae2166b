import fc from 'fast-check';
import { expect, test } from 'vitest';
import { IndexSet, normaliseRanges } from './index-set.ts';

test('any ranges, overlapping or not, give each of their indices once and in order', () => {
  const range = fc
    .tuple(fc.nat(60), fc.nat(30), fc.integer({ min: 1, max: 7 }))
    .map(([first, span, step]) => [first, first + span, step]);
  const property = fc.property(fc.array(range, { minLength: 1, maxLength: 5 }), (ranges) => {
    const candidates = [...Array(100).keys()];
    const expected = candidates.filter((index) =>
      ranges.some(([first, last, step]) => index >= first && index <= last && (index - first) % step === 0),
    );
    const set = new IndexSet(normaliseRanges(ranges));
    expect(Array.from({ length: set.size }, (_, position) => set.at(position))).toEqual(expected);
    expect(candidates.map((index) => set.positionOf(index) ?? -1)).toEqual(
      candidates.map((index) => expected.indexOf(index)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
