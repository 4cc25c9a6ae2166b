import { randomBytes } from 'node:crypto';
import { brotliCompressSync } from 'node:zlib';
import { LIMITS, MalformedError } from '@intertie/protocol';
import { expect, test } from 'vitest';
import { Compressor, contentOf, RateTrial } from './compression.ts';

const text = Buffer.from(Array.from({ length: 20_000 }, (_, row) => `chr1\t${row}\n`).join(''));

test('text is compressed, and reads back as it was', async () => {
  const chunk = await new Compressor().chunkOf(text);
  expect(chunk.data.length).toBeLessThan(text.length / 2);
  expect(text.equals(contentOf(chunk))).toBe(true);
});

test('a file that does not shrink is sent as it is, and the next file is tried afresh', async () => {
  const [compressor, noise] = [new Compressor(), randomBytes(LIMITS.chunkBytes)];
  expect((await compressor.chunkOf(noise)).data).toBe(noise);
  expect((await compressor.chunkOf(text)).data).toBe(text);
  compressor.startFile();
  expect((await compressor.chunkOf(text)).brotli).toBe(true);
});

test('a chunk may expand to the limit on chunks, and no further', () => {
  const chunkOf = (bytes) => ({ data: brotliCompressSync(Buffer.alloc(bytes)), brotli: true });
  expect(contentOf(chunkOf(LIMITS.chunkBytes))).toHaveLength(LIMITS.chunkBytes);
  expect(() => contentOf(chunkOf(LIMITS.chunkBytes + 1))).toThrow(MalformedError);
  expect(() => contentOf({ data: chunkOf(1000).data.subarray(0, -2), brotli: true })).toThrow(MalformedError);
});

/** The share of 4,000 MB that is compressed, if that goes at 150 MB/s and leaves a third of the bytes. */
function compressedShare(linkRateAt) {
  const trial = new RateTrial();
  let [nowMs, compressed] = [0, 0];
  for (let megabyte = 0; megabyte < 4000; megabyte++) {
    const isCompressed = trial.shouldCompress(1e6, nowMs);
    nowMs += 1000 / (isCompressed ? Math.min(150, 3 * linkRateAt(megabyte)) : linkRateAt(megabyte));
    compressed += Number(isCompressed);
  }
  return compressed / 4000;
}

test('a long answer keeps to the method that is faster on its link', () => {
  expect(compressedShare(() => 2)).toBe(1);
  expect(compressedShare(() => 40)).toBeGreaterThan(0.9);
  expect(compressedShare(() => 500)).toBeLessThan(0.1);
  expect(compressedShare((megabyte) => (megabyte < 2000 ? 500 : 2))).toBeGreaterThan(0.4);
});
