import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BlobStore, blobOf, CorruptError } from '../blobs/blob-store.ts';
import { scratchDir } from '../testing/scratch.ts';
import { hashFile, THREAD_FROM_BYTES } from './file-hash.ts';
import { hashThread } from './hash-thread.ts';
import { readChunks } from './read-chunks.ts';

const CONTENT = randomBytes(THREAD_FROM_BYTES + 5_000_001);
const BLOB = blobOf(CONTENT);

function newBlobStore() {
  const incoming = scratchDir();
  return { blobStore: new BlobStore(scratchDir(), incoming), incoming };
}

async function openFilesIn(dir) {
  const links = readdirSync('/proc/self/fd').map((fd) => readlink(`/proc/self/fd/${fd}`).catch(() => ''));
  return (await Promise.all(links)).filter((path) => path.startsWith(dir));
}

function* chunksOf(bytes) {
  for (let at = 0; at < bytes.length; at += 100_000) yield bytes.subarray(at, at + 100_000);
}

test('files above and below the threshold for the thread are hashed concurrently, each to its own hash', async () => {
  const dir = scratchDir();
  const sizes = [0, 1, THREAD_FROM_BYTES - 1, THREAD_FROM_BYTES, THREAD_FROM_BYTES + 1, CONTENT.length];
  for (const size of sizes) writeFileSync(join(dir, `${size}`), CONTENT.subarray(0, size));
  expect(await Promise.all(sizes.map((size) => hashFile(join(dir, `${size}`))))).toEqual(
    sizes.map((size) => createHash('sha256').update(CONTENT.subarray(0, size)).digest('hex')),
  );
});

test('a large file that is cut short twice is resumed, and leaves nothing behind on the thread', async () => {
  const { blobStore } = newBlobStore();
  let offset = 0;
  for (const cutAt of [1_000, 13_000_000]) {
    const cut = (function* () {
      yield* chunksOf(CONTENT.subarray(offset, cutAt));
      throw new Error('cut');
    })();
    await expect(blobStore.resume(BLOB, offset, cut)).rejects.toThrow('cut');
    offset = await blobStore.partialBytes(BLOB);
    expect(offset).toBe(cutAt);
  }
  await blobStore.resume(BLOB, offset, chunksOf(CONTENT.subarray(offset)));
  expect(readFileSync(blobStore.pathOf(BLOB.hash)).equals(CONTENT)).toBe(true);
});

test.each([
  ['a wrong first byte', Buffer.concat([Uint8Array.of(~CONTENT[0]), CONTENT.subarray(1)])],
  ['a wrong last byte', Buffer.concat([CONTENT.subarray(0, -1), Uint8Array.of(~CONTENT.at(-1))])],
  ['a byte too few', CONTENT.subarray(0, -1)],
  ['a byte too many', Buffer.concat([CONTENT, Uint8Array.of(0)])],
])('a large file with %s is refused, and the right one is taken after it', async (_, bytes) => {
  const { blobStore, incoming } = newBlobStore();
  await expect(blobStore.resume(BLOB, 0, chunksOf(bytes))).rejects.toThrow(CorruptError);
  expect([existsSync(blobStore.pathOf(BLOB.hash)), readdirSync(incoming)]).toEqual([false, []]);
  await blobStore.resume(BLOB, 0, chunksOf(CONTENT));
  expect(await blobStore.has(BLOB)).toBe(true);
});

test.each([10, 3_000_000, CONTENT.length])(
  'an upload of %i bytes that is cut short leaves no temporary file and no open descriptor',
  async (bytes) => {
    const { blobStore, incoming } = newBlobStore();
    const cut = (function* () {
      yield* chunksOf(CONTENT.subarray(0, bytes - 1));
      throw new Error('cut');
    })();
    await expect(blobStore.put({ ...BLOB, bytes }, cut)).rejects.toThrow('cut');
    expect([readdirSync(incoming), await openFilesIn(incoming)]).toEqual([[], []]);
  },
);

test('a reader that stops early closes its file', async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'file'), CONTENT);
  const chunks = readChunks(join(dir, 'file'));
  await chunks.next();
  expect(await openFilesIn(dir)).toHaveLength(1);
  await chunks.return();
  expect(await openFilesIn(dir)).toEqual([]);
});

test('a read that fails on the thread keeps its code, and the hash cannot go on', async () => {
  const slice = { file: 2 ** 20, from: 0, to: 1, isLast: false };
  await expect(hashThread.add(slice)).rejects.toMatchObject({ code: 'EBADF' });
  await expect(hashThread.add({ ...slice, from: 1, to: 2 })).rejects.toThrow('lost');
});
