import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, inject, test } from 'vitest';
import { copyImage } from '../../../../../scripts/support/images.ts';
import { freshHome, GO_ARCH, open, treeOf, writeLayout, writeTar } from '../testing/trees.ts';

describe.skipIf(!inject('imageTools'))('archives', () => {
  let dir = '';
  let layout = '';
  const at = (name) => join(dir, name);
  const tarOf = async (...entries) => readFileSync(await writeTar(at('layer.tar'), entries));

  beforeEach(async () => {
    dir = freshHome();
    const twice = await tarOf('bin/a=1', 'gone=2');
    const config = { config: { Env: ['A=1'], Entrypoint: ['/bin/a'], Cmd: ['x'] } };
    layout = writeLayout(at('layout'), [twice, await tarOf('bin/a=3'), twice, await tarOf('.wh.gone')], {
      config,
    });
  });

  test('every kind gives the same tree and command', async () => {
    await copyImage(layout, `oci-archive:${at('oci.tar')}:v1`);
    await copyImage(layout, `oci-archive:${at('zstd.tar')}`, [
      '--dest-compress-format=zstd',
      '--dest-compress',
    ]);
    await copyImage(layout, `docker-archive:${at('old.tar')}:lab/tool:v1`);
    writeFileSync(at('old.tar.gz'), gzipSync(readFileSync(at('old.tar'))));
    // Docker 25 and later save a layout, with a manifest.json beside its index.
    writeFileSync(join(layout, 'manifest.json'), '[]');
    execFileSync('tar', ['-czf', at('new.tgz'), '-C', layout, '.']);
    const expected = await treeOf(layout);
    expect(Object.keys(expected)).toEqual(['/bin', '/bin/a']);
    for (const given of [
      ...['oci.tar', 'zstd.tar', 'old.tar', 'old.tar.gz', 'new.tgz'].map(at),
      `oci:${layout}:latest`,
      `oci-archive:${at('oci.tar')}:v1`,
      `docker-archive://${at('old.tar')}:lab/tool:v1`,
    ]) {
      freshHome();
      expect(await treeOf(given), given).toEqual(expected);
      const image = await open(given);
      expect(image.startup([])).toEqual({ env: ['A=1'], prefix: [], entrypoint: ['/bin/a'], cmd: ['x'] });
    }
  });

  test('an archive that is saved again under the same name is read again', async () => {
    const path = at('image.tar');
    execFileSync('tar', ['-cf', path, '-C', layout, '.']);
    await treeOf(path);
    execFileSync('tar', ['-cf', path, '-C', writeLayout(at('other'), [await tarOf('new=1')]), '.']);
    expect(Object.keys(await treeOf(path))).toEqual(['/new']);
  });

  test('an image gets none of the files of a known layer that it only names', async () => {
    const tar = await tarOf('secret=1');
    const known = await open(writeLayout(at('private'), [tar]));
    await known.tree.read();
    const { tree } = await open(writeLayout(at('claims'), [{ tar, stored: await tarOf('own=1') }]));
    expect(tree.identity).not.toBe(known.tree.identity);
    await expect(tree.read()).rejects.toThrow('does not match its digest');
  });

  test('a home, a project or /usr is not taken for an image', async () => {
    for (const path of ['usr/bin', 'project/bin']) mkdirSync(at(path), { recursive: true });
    await expect(open(dir)).rejects.toThrow('holds your home');
    await expect(open('/usr')).rejects.toThrow('own system');
    await expect(open(at('project'))).rejects.toThrow('neither an OCI layout nor');
  });

  test('one of several images is chosen by its tag', async () => {
    await copyImage(layout, `oci:${at('both')}:one`);
    await copyImage(writeLayout(at('other'), [await tarOf('new=1')]), `oci:${at('both')}:two`);
    await expect(open(at('both'))).rejects.toThrow('Add a colon and one of these: one, two');
    await expect(open(at('both:three'))).rejects.toThrow('no image called three. Choose one of one, two');
    expect(Object.keys(await treeOf(at('both:two')))).toEqual(['/new']);
  });

  test('another architecture is refused, unless the job asks for it', async () => {
    const other = writeLayout(at('other'), [], { config: { architecture: 's390x' } });
    await expect(open(other)).rejects.toThrow('--platform linux-s390x');
    expect(await treeOf(other, 'linux-s390x')).toEqual({});
    writeLayout(other, [], { config: { os: 'windows', architecture: GO_ARCH } });
    await expect(open(other)).rejects.toThrow(/is for windows-.* Use an image for linux-\w+\.$/);
  });

  test('a file that is cut short or is no image is refused', async () => {
    await copyImage(layout, `docker-archive:${at('cut.tar')}`);
    writeFileSync(at('cut.tgz'), gzipSync(readFileSync(at('cut.tar'))).subarray(0, 400));
    truncateSync(at('cut.tar'), 3000);
    writeFileSync(at('notes.sif'), 'Not an image.\n'.repeat(100));
    writeFileSync(at('empty'), '');
    for (const name of ['cut.tar', 'cut.tgz', 'notes.sif', 'empty'])
      await expect(open(at(name)), name).rejects.toThrow('cut short');
    await expect(open(at('layer.tar'))).rejects.toThrow('unpack it and give the directory');
    await expect(open('debian:12')).rejects.toThrow('write docker://debian:12');
    await expect(open('library://debian')).rejects.toThrow('apptainer pull');
  });
});
