import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../testing/scratch.ts';
import { Appender } from './appender.ts';

const CONTENT = randomBytes(7_000_001);

async function append(file, bytes, chunkBytes) {
  for (let at = 0; at < bytes.length; at += chunkBytes) await file.write(bytes.subarray(at, at + chunkBytes));
}

test.each([1_000, 65_536, 262_144, 5_000_000])(
  'chunks of %i bytes are written in order',
  async (chunkBytes) => {
    const path = join(scratchDir(), 'file');
    const file = new Appender(path, false, CONTENT.length);
    await append(file, CONTENT, chunkBytes);
    await file.finish(true);
    expect(readFileSync(path).equals(CONTENT)).toBe(true);
    await file.close();
  },
);

test('all that came before a cut is kept, and the rest goes after it', async () => {
  const path = join(scratchDir(), 'file');
  for (const [continues, part] of [
    [false, CONTENT.subarray(0, 2_500_000)],
    [true, CONTENT.subarray(2_500_000)],
  ]) {
    const file = new Appender(path, continues, part.length);
    await append(file, part, 100_000);
    await file.close();
  }
  expect(readFileSync(path).equals(CONTENT)).toBe(true);
});

test('a full disk shows by the finish', async () => {
  const file = new Appender('/dev/full', false, 100_000);
  await file.write(CONTENT.subarray(0, 100_000));
  await expect(file.finish(false)).rejects.toThrow('ENOSPC');
  await file.close();
});
