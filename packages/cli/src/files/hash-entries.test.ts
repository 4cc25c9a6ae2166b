import { createHash } from 'node:crypto';
import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FileIndex } from './file-index.ts';
import { versionOf } from './file-version.ts';
import { hashAll } from './hash-entries.ts';
import { localFile } from './local-entry.ts';
import { CACHE_LIMITS, CacheRecord } from './user-cache.ts';

let [dir, path, records] = [];
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'index-'));
  [path, records] = [join(dir, 'data'), join(dir, 'cache/intertie/index')];
  vi.stubEnv('XDG_CACHE_HOME', join(dir, 'cache'));
  writeFileSync(path, 'one');
});
afterEach(() => rmSync(dir, { recursive: true }));

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const listed = () => localFile('data', path, statSync(path, { bigint: true }));
const hashOf = async (file, mustSettle = true) =>
  (await hashAll([file], new FileIndex(dir), { mustSettle })).entryOf(file).content.hash;

test('a file that the index knows is not read', async () => {
  const file = listed();
  await hashOf(file);
  rmSync(path);
  expect(await hashOf(file)).toBe(sha256('one'));
  const modes = [records, join(records, readdirSync(records)[0])].map((each) => statSync(each).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600]);
});

test('a rewrite is noticed, though it keeps the size and sets the time back', async () => {
  for (const text of ['two', 'six', 'ten']) {
    writeFileSync(path, text);
    utimesSync(path, 1000, 1000);
    expect(await hashOf(listed())).toBe(sha256(text));
  }
});

test('a file that was read within the tick of its last change is read again', async () => {
  const file = listed();
  file.version.settlesAtMs += 60_000;
  await hashOf(file, false);
  // The same entry stands for a second write that left all of the metadata as it was.
  writeFileSync(path, 'two');
  expect(await hashOf(file, false)).toBe(sha256('two'));
});

test('whole seconds take over a second to settle, however old they look', () => {
  const stats = { ...statSync(path, { bigint: true }), ctimeNs: 5_000_000_000n };
  const seenAtMs = performance.now();
  expect(versionOf(path, stats).settlesAtMs).toBeGreaterThan(seenAtMs + 1_000);
});

test('a file that changed after it was listed is sent as it is, and not remembered', async () => {
  const file = listed();
  writeFileSync(path, 'longer');
  const hashed = await hashAll([file], new FileIndex(dir), { mustSettle: true });
  expect([hashed.blobs, hashed.isSettled]).toEqual([[{ hash: sha256('longer'), bytes: 6 }], false]);
});

test('a file that changes while it is read is refused', async () => {
  writeFileSync(path, Buffer.alloc(2 ** 22));
  let writer = setImmediate(function append() {
    appendFileSync(path, 'x');
    writer = setImmediate(append);
  });
  const hashing = hashOf(listed()).finally(() => clearImmediate(writer));
  await expect(hashing).rejects.toThrow(`${path} changed while it was being read`);
});

test('a damaged index, or one that cannot be written, only costs time', async () => {
  await hashOf(listed());
  const record = join(records, readdirSync(records)[0]);
  writeFileSync(record, `${'0'.repeat(64)}${JSON.stringify([[path, listed().version.stamp, sha256('x')]])}`);
  expect(await hashOf(listed())).toBe(sha256('one'));
  vi.stubEnv('XDG_CACHE_HOME', path);
  expect(await hashOf(listed())).toBe(sha256('one'));
});

test('the cache drops the records that have gone unused the longest', () => {
  const used = new CacheRecord('used');
  used.write(1);
  utimesSync(join(records, readdirSync(records)[0]), 1, 1);
  for (let at = 1; at < CACHE_LIMITS.records; at++) writeFileSync(join(records, `other-${at}`), '');
  utimesSync(join(records, 'other-1'), 2, 2);
  used.read();
  new CacheRecord('new').write(2);
  expect(readdirSync(records)).toHaveLength(CACHE_LIMITS.records);
  expect([used.read(), readdirSync(records).includes('other-1')]).toEqual([1, false]);
});
