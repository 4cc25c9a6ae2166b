import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytesOf, vectorFile } from '../packages/protocol/src/testing/vectors.ts';
import { framed, framesIn } from './support/frames.ts';

const { maxBytes, vectors } = vectorFile('frames');

function cutAt(bytes, places) {
  const ends = [...places.map((place) => place % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, at) => bytes.subarray(ends[at - 1] ?? 0, end)).filter(({ length }) => length > 0);
}

test.each(vectors)('$name', async ({ hex, frames, verdict }) => {
  const expected = { frames: frames.map(bytesOf), isMalformed: verdict === 'malformed' };
  for (const places of [[], [1, 2, 3, 4, 5, 6]])
    expect(await framesIn(cutAt(bytesOf(hex), places), maxBytes)).toEqual(expected);
});

test('frames come back as they were sent, wherever the stream is cut', async () => {
  const frame = fc.uint8Array({ maxLength: 300, size: 'max' }).map((bytes) => Buffer.from(bytes));
  const property = fc.asyncProperty(fc.array(frame), fc.array(fc.nat()), async (frames, places) => {
    expect(await framesIn(cutAt(framed(frames), places), maxBytes)).toEqual({ frames, isMalformed: false });
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
