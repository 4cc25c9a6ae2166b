import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, inject, test, vi } from 'vitest';
import { apptainer } from '../../../../../scripts/support/images.ts';
import { TEST_SOFTWARE } from '../../../../../scripts/support/test-software.ts';
import { freshHome, open, treeOf, treeOnDisk } from '../testing/trees.ts';

const UNUSUAL_FILES = String.raw`mkdir -p 'a b/empty' bin; cp /bin/busybox bin; echo 1 >'a b/q"\x'; echo 1 >same; echo 2 >'#é'
ln same hard; ln -s '/no where\' link; mkfifo fifo; : >zero; truncate -s 300000 sparse; echo 3 >.wh.kept; chmod 4711 same`;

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
    return at(name);
  }
  const plain = [1, 2, process.arch === 'x64' ? 2 : 4];

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    mkdirSync(at('root'));
    execFileSync('sh', ['-ec', UNUSUAL_FILES], { cwd: at('root') });
    execFileSync('mksquashfs', [at('root'), at('root.squashfs'), '-quiet', '-no-progress']);
    await sifOf('good.sif', 'root.squashfs', plain);
  });
  afterAll(() => rmSync(dir, { recursive: true }));
  beforeEach(() => {
    home = freshHome();
  });

  test('gives the files that it was made from, and unpacks none', async () => {
    vi.stubEnv('TMPDIR', mkdtempSync(join(home, 'tmp-')));
    expect(await treeOf(at('good.sif'))).toEqual(treeOnDisk(at('root')));
    expect(readdirSync(tmpdir())).toEqual([]);
  });

  test("is read with Apptainer's unsquashfs if the system's is too old, and needs none a second time", async () => {
    writeFileSync(join(home, 'unsquashfs'), '#!/bin/sh\necho unsquashfs version 4.3', { mode: 0o755 });
    symlinkSync('/bin/cat', join(home, 'cat'));
    vi.stubEnv('PATH', home);
    await expect(open(at('good.sif'))).rejects.toThrow('unsquashfs 4.5 or later');
    symlinkSync(TEST_SOFTWARE.apptainer, join(home, 'apptainer'));
    expect(await treeOf(at('good.sif'))).toEqual(treeOnDisk(at('root')));
    vi.stubEnv('PATH', '');
    expect((await open(at('good.sif'))).digest).toMatch(/^sha256:/);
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
    await expect(open(at('bad.sif'))).rejects.toThrow('unsquashfs cannot read');
  });

  test('with a line end in the target of a link is refused, and not misread', async () => {
    mkdirSync(at('odd'));
    symlinkSync('first\nsecond', at('odd/link'));
    writeFileSync(at('odd/next'), '1');
    execFileSync('mksquashfs', [at('odd'), at('odd.squashfs'), '-quiet', '-no-progress']);
    await expect(open(await sifOf('odd.sif', 'odd.squashfs', plain))).rejects.toThrow('near "link"');
  });
});
