import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, inject, test, vi } from 'vitest';
import { apptainer } from '../../../../../scripts/support/images.ts';
import { freshHome, open, treeOf, treeOnDisk } from '../testing/trees.ts';

const UNUSUAL_FILES = String.raw`mkdir -p 'a b/empty' bin many; cp /bin/busybox bin; echo 1 >'a b/q"\x'; echo 1 >same; echo 2 >'#é'
ln same hard; ln -s '/no where\' link; ln -s 'two
lines' 'of
two'; mkfifo fifo; : >zero; truncate -s 300000 sparse; echo 3 >>sparse; echo 3 >.wh.kept; chmod 4711 same
head -c 262144 /dev/urandom >random; for n in $(seq 600); do printf %03000d $n >many/$(printf %060d $n); done`;

describe.skipIf(!inject('imageTools') || !inject('testSoftware'))('a .sif', () => {
  let dir = '';
  let home = '';
  const at = (name) => join(dir, name);

  /** `partition` is what `apptainer sif add` takes: the file system, the role and the architecture. */
  async function sifOf(name, squashfs, ...partitions) {
    await apptainer(dir, 'sif', 'new', name);
    for (const [partfs, parttype, partarch] of partitions) {
      const flags = Object.entries({ datatype: 4, partfs, parttype, partarch }).map(
        ([flag, value]) => `--${flag}=${value}`,
      );
      await apptainer(dir, 'sif', 'add', ...flags, name, squashfs);
    }
    return resolve(dir, name);
  }
  function squashed(path, flags = '') {
    execFileSync('mksquashfs', [
      at('root'),
      path,
      '-quiet',
      '-no-progress',
      ...flags.split(' ').filter(Boolean),
    ]);
    return path;
  }
  const plain = [1, 2, process.arch === 'x64' ? 2 : 4];

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    mkdirSync(at('root'));
    execFileSync('sh', ['-ec', UNUSUAL_FILES], { cwd: at('root') });
    squashed(at('root.squashfs'));
    await sifOf('good.sif', 'root.squashfs', plain);
  });
  afterAll(() => rmSync(dir, { recursive: true }));
  beforeEach(() => {
    home = freshHome();
  });

  test.each([
    '',
    '-comp zstd -always-use-fragments',
    '-b 4K',
    '-b 1M -no-fragments -no-sparse -noI -noD -noF',
  ])('gives the files that it was made from, and needs no program or disk (%s)', async (flags) => {
    const squashfs = squashed(join(home, 'fs'), flags);
    const sif = await sifOf(join(home, 'tool.sif'), squashfs, plain);
    vi.stubEnv('PATH', '');
    vi.stubEnv('TMPDIR', join(home, 'absent'));
    expect(await treeOf(sif)).toEqual(treeOnDisk(at('root')));
  });

  test('that is written again while it is read is refused', async () => {
    const path = join(home, 'tool.sif');
    copyFileSync(at('good.sif'), path);
    const opening = open(path);
    appendFileSync(path, 'more');
    await expect(opening).rejects.toThrow('changed while it was being read');
  });

  test.each([
    ['is encrypted', [5, 2, 2]],
    ['is ext3', [2, 2, 2]],
    ['has a writable overlay', plain, [2, 4, 2]],
    ['holds no root file system', [1, 3, 2]],
    ['--platform linux-s390x', [1, 2, 11]],
  ])('is refused: %s', async (message, ...partitions) => {
    await expect(
      open(await sifOf(`${message.slice(-5)}.sif`, 'root.squashfs', ...partitions)),
    ).rejects.toThrow(message);
  });

  test('that is cut short or damaged is refused', async () => {
    const good = readFileSync(at('good.sif'));
    writeFileSync(at('bad.sif'), good.subarray(0, 100_000));
    await expect(open(at('bad.sif'))).rejects.toThrow('cut short');
    writeFileSync(at('bad.sif'), good.fill(0xff, 100_000, 101_000));
    await expect(open(at('bad.sif'))).rejects.toThrow('is damaged');
  });

  test('that is compressed with xz is refused with the way to convert it', async () => {
    const sif = await sifOf(join(home, 'xz.sif'), squashed(join(home, 'fs'), '-comp xz -e many bin'), plain);
    await expect(open(sif)).rejects.toThrow(/compressed with xz.*apptainer build/);
  });
});
