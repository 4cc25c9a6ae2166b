import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { seededRandom } from '@intertie/core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { Store } from './store.ts';

const sound = mkdtempSync(join(tmpdir(), 'intertie-test-'));
const BATCHES = 40;
const ROUNDS = 6;

// Each opening turns the log into a table, and some of those are compacted.
beforeAll(async () => {
  for (let round = 0; round < ROUNDS; round++) {
    const store = await Store.open(sound);
    for (let batch = 0; batch < BATCHES; batch++) {
      const value = { text: `${batch} ${round} `.repeat(batch === 7 ? 20_000 : 200) };
      await store.write([{ table: 'member', key: `${batch}-${round}`, value }]);
    }
    await store.close();
  }
});
afterAll(() => rmSync(sound, { recursive: true }));

function copy() {
  const dir = scratchDir();
  cpSync(sound, dir, { recursive: true });
  const names = () => readdirSync(join(dir, 'store')).sort();
  return {
    dir,
    file: (pattern) =>
      join(
        dir,
        'store',
        names().findLast((name) => name.match(pattern)),
      ),
    bytes: () => names().map((name) => [name, readFileSync(join(dir, 'store', name), 'base64')]),
  };
}

function flip(path, placeIn) {
  const bytes = readFileSync(path);
  bytes[Math.floor(placeIn(bytes.length))] ^= 0x10;
  writeFileSync(path, bytes);
}

async function members(dir) {
  const store = await Store.open(dir);
  return store.range('member').finally(() => store.close());
}

test.each([
  [
    'is of a newer format',
    ({ file }) => writeFileSync(file('FORMAT'), '999\n'),
    /format 999.*Upgrade Intertie/,
  ],
  ['has lost its format', ({ file }) => writeFileSync(file('FORMAT'), ''), /FORMAT names no format/],
  ['has lost CURRENT', ({ file }) => rmSync(file('CURRENT')), /CURRENT is missing/],
  ['has lost its manifest', ({ file }) => rmSync(file('MANIFEST')), /MANIFEST-\d+ is missing/],
  ['has an empty manifest', ({ file }) => truncateSync(file('MANIFEST')), /MANIFEST-\d+ is empty/],
  ['has lost a table', ({ file }) => rmSync(file('ldb')), /ldb is missing/],
  ['has half a table', ({ file }) => truncateSync(file('ldb'), 999), /ldb does not end as a table does/],
  ['has a wrong bit in a table', ({ file }) => flip(file('ldb'), () => 50), /ldb has a bad block/],
  ['has lost its log', ({ file }) => rmSync(file(/\.log/)), /log is missing/],
  ['has a wrong bit in its log', ({ file }) => flip(file(/\.log/), () => 50), /log has a bad record/],
])('a store that %s is refused, and left untouched', async (_, damage, message) => {
  const store = copy();
  damage(store);
  const before = store.bytes();
  await expect(Store.open(store.dir)).rejects.toThrow(message);
  expect(store.bytes()).toEqual(before);
});

test('what a crash leaves is no damage: a torn last write, and a table that was never finished', async () => {
  const { dir, file } = copy();
  truncateSync(file(/\.log/), readFileSync(file(/\.log/)).length - 10);
  writeFileSync(join(dir, 'store', '000999.ldb'), 'half');
  expect(await members(dir)).toHaveLength(ROUNDS * BATCHES - 1);
});

test('a wrong bit anywhere before the last write is refused or harmless', async () => {
  const [random, whole] = [seededRandom(1), await members(copy().dir)];
  let refusals = 0;
  for (let trial = 0; trial < 60; trial++) {
    const { dir, file } = copy();
    const [pattern, sparedBytes] = [
      [/\.log/, 1_500],
      ['ldb', 0],
      ['MANIFEST', 0],
    ][trial % 3];
    flip(file(pattern), (length) => random.below(length - sparedBytes));
    const read = await members(dir).catch((error) => error);
    if (read.message?.includes('is damaged')) refusals++;
    else expect(read).toEqual(whole);
  }
  expect(refusals).toBeGreaterThan(50);
});
