import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipe } from 'it-pipe';
import { expect, test } from 'vitest';
import { scratchDir } from '../testing/scratch.ts';
import { appendTo, inBlocks } from './write-chunks.ts';

const CONTENT = randomBytes(7_000_001);

function* chunksOf(bytes, chunkBytes) {
  for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
}

/** Returns what the pipeline passed on. */
async function append(path, chunks, expectedBytes) {
  const [file, passedOn] = [openSync(path, 'a'), []];
  try {
    for await (const block of pipe(chunks, inBlocks(expectedBytes), appendTo(file, true)))
      passedOn.push(Buffer.from(block));
  } finally {
    closeSync(file);
  }
  return Buffer.concat(passedOn);
}

test.each([1_000, 65_536, 262_144, 5_000_000])(
  'chunks of %i bytes are written and passed on in order',
  async (chunkBytes) => {
    const path = join(scratchDir(), 'file');
    const passedOn = await append(path, chunksOf(CONTENT, chunkBytes), CONTENT.length);
    expect([readFileSync(path).equals(CONTENT), passedOn.equals(CONTENT)]).toEqual([true, true]);
  },
);

test('the bytes before an interruption are kept, and the rest is appended to them', async () => {
  const path = join(scratchDir(), 'file');
  const interrupted = (function* () {
    yield* chunksOf(CONTENT.subarray(0, 2_500_000), 100_000);
    throw new Error('cut');
  })();
  await expect(append(path, interrupted, CONTENT.length)).rejects.toThrow('cut');
  await append(path, chunksOf(CONTENT.subarray(2_500_000), 100_000), CONTENT.length - 2_500_000);
  expect(readFileSync(path).equals(CONTENT)).toBe(true);
});

test('a full disk fails the pipeline', async () => {
  await expect(append('/dev/full', [CONTENT.subarray(0, 100_000)], 100_000)).rejects.toThrow('ENOSPC');
});
