import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { LIMITS } from '@intertie/protocol';
import fc from 'fast-check';
import { beforeEach, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { TEST_SOFTWARE } from '../../../../../scripts/support/test-software.ts';
import { freshHome, sha256, treeOf, treeOnDisk, writeLayout, writeTar } from '../testing/trees.ts';
import { RootFileSystem } from './root-file-system.ts';

let dir = '';
beforeEach(() => {
  dir = freshHome();
});

const tarOf = async (entries) => readFileSync(await writeTar(join(dir, 'layer.tar'), entries));
const layoutOf = (layers) => writeLayout(mkdtempSync(join(dir, 'layout-')), layers);

async function imageOf(...layers) {
  const tars = [];
  for (const entries of layers) tars.push(await tarOf(entries));
  return layoutOf(tars);
}

function unpackedByUmoci(layout) {
  const rootless = process.getuid() === 0 ? [] : ['--rootless'];
  execFileSync('umoci', ['raw', 'unpack', ...rootless, '--image', layout, `${layout}.root`], {
    stdio: 'pipe',
  });
  return treeOnDisk(`${layout}.root`);
}

const long = 'long-'.repeat(40);

describe.skipIf(!inject('imageTools'))('layers give the tree that umoci unpacks', () => {
  test.each([
    ['whiteouts', ['a=1', 'd/', 'd/b=2', 'c=3'], ['.wh.a', '.wh.d', '.wh.absent', 'no/.wh.parent']],
    ['a whiteout spares its own layer', ['a=1', 'd/old=1'], ['a=2', '.wh.a', 'd/new=2', '.wh.d']],
    ['an opaque directory', ['d/a=1', 'd/s/b=2', 'e=3'], ['d/', 'd/s/c=4', 'd/.wh..wh..opq', 'd/z=5']],
    [
      'an opaque directory over a link',
      ['usr/lib/a=1', 'lib->usr/lib'],
      ['lib/', 'lib/.wh..wh..opq', 'lib/b=2'],
    ],
    ['a file over a directory, and the reverse', ['d/a=1', 'f=2'], ['d=3', 'f/', 'f/b=4'], ['d/']],
    [
      'writes through links',
      ['usr/bin/', 'bin->usr/bin', 'abs->/usr', 'up->../../usr/new'],
      ['bin/a=1', 'abs/b=2', 'up/c=3'],
    ],
    ['a file replaces a link, and is not written through it', ['t=1', 'l->t'], ['l=2']],
    ['a whiteout through a link', ['usr/a=1', 'usr/b=2', 'l->/usr'], ['l/.wh.a']],
    ['hard links', ['a=1', 'b=>a', 'same=1', 'l->a', 'm=>l'], ['c=>./b', 'd/e=>/a']],
    ['hard links whose first name goes', ['a=1', 'b=>a', 'c=>a', 'x=2', 'y=>x'], ['.wh.a', 'x=3']],
    ['long and unusual names', [`${long}/${long}=1`, `l->${long}/${long}`, `h=>${long}/${long}`, 'é ü\n*=2']],
    ['names that leave the root', ['../../a=1', '/abs/b=2', 'x/../../c=3', './', 'h=>../../a']],
    [
      'setuid bits and unreadable modes',
      [
        { name: 'su', mode: 0o6755, content: '1' },
        { name: 'tmp', type: 'directory', mode: 0o1777 },
        { name: 'ro', type: 'directory', mode: 0o700 },
        { name: 'ro/shadow', mode: process.getuid() === 0 ? 0 : 0o400, content: '2' },
      ],
    ],
    ['a FIFO over a file', ['f=1', 'g=2'], [{ name: 'f', type: 'fifo' }]],
  ])('%s', async (_, ...layers) => {
    const layout = await imageOf(...layers);
    expect(await treeOf(layout)).toEqual(unpackedByUmoci(layout));
  });

  test.each(['gnu', 'pax'])('long names as tar --format=%s writes them', async (format) => {
    mkdirSync(join(dir, 'in', long), { recursive: true });
    writeFileSync(join(dir, 'in', long, long), 'text');
    execFileSync('sh', ['-ec', `ln ${long}/${long} z; ln -s ${long}/${long} l`], { cwd: join(dir, 'in') });
    const layout = layoutOf([
      execFileSync('tar', [`--format=${format}`, '--sort=name', '-cC', join(dir, 'in'), '.']),
    ]);
    expect(await treeOf(layout)).toEqual(unpackedByUmoci(layout));
  });

  test('random layers', async () => {
    const path = fc
      .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join('/'));
    const entry = fc.oneof(
      path.map((name) => `${name}/`),
      fc.tuple(path, fc.nat(5)).map(([name, content]) => `${name}=${content}`),
      fc
        .tuple(path, fc.constantFrom('', '/', '../'), path)
        .map(([name, start, to]) => `${name}->${start}${to}`),
      fc.tuple(path, path).map(([name, first]) => `${name.slice(0, -1)}h=>${first}`),
      path.map((name) => name.replace(/.$/, '.wh.$&')),
      path.map((name) => `${name}/.wh..wh..opq`),
    );
    const images = fc.array(fc.array(entry, { minLength: 10, maxLength: 25 }), {
      minLength: 2,
      maxLength: 4,
    });
    for (const candidates of fc.sample(images, { seed: 1, numRuns: 40 })) {
      const layers = possibleEntries(candidates);
      const layout = await imageOf(...layers);
      expect(await treeOf(layout), JSON.stringify(layers)).toEqual(unpackedByUmoci(layout));
    }
  });

  test.skipIf(!inject('testSoftware'))('Debian', async () => {
    const layout = layoutOf([
      readFileSync(TEST_SOFTWARE.debianTar),
      await tarOf(['usr/share/.wh.doc', 'bin/new=1']),
    ]);
    const notDevices = (tree) => Object.entries(tree).filter(([path]) => !path.startsWith('/dev/'));
    const ours = notDevices(await treeOf(layout));
    expect(ours.length).toBeGreaterThan(3000);
    expect(ours).toEqual(notDevices(unpackedByUmoci(layout)));
  });
});

/** Drops the entries that no file system could hold, and a second entry for one name in a layer. */
function possibleEntries(candidates) {
  const layers = [];
  const changeOf = (entry) => {
    const [, path, sign, target] = /^(.*?)(?:(->|=>|=)(.*))?$/.exec(entry);
    const common = { mode: 0o755, mtimeUs: 0, target, content: { hash: '', bytes: 0 } };
    if (path.endsWith('opq')) return { ...common, kind: 'opaque', path: path.replace(/[^/]*$/, '') };
    if (path.includes('.wh.')) return { ...common, kind: 'whiteout', path: path.replace('.wh.', '') };
    return {
      ...common,
      path,
      kind: { '->': 'symlink', '=>': 'hard-link', '=': 'file' }[sign] ?? 'directory',
    };
  };
  for (const entries of candidates) {
    const layer = [];
    layers.push(layer);
    for (const entry of entries) {
      layer.push(entry);
      try {
        const fileSystem = new RootFileSystem();
        for (const each of layers) fileSystem.applyLayer(each.map(changeOf));
      } catch {
        layer.pop();
      }
    }
  }
  return layers;
}

describe.skipIf(!inject('imageTools'))('compression', () => {
  const zstd = (input, ...flags) => execFileSync('zstd', ['-q', ...flags], { input, maxBuffer: 2 ** 26 });
  const skippable = Buffer.from('502a4d1803000000616263', 'hex');
  const halves = (tar) => [tar.subarray(0, 70_000), tar.subarray(70_000)];

  test.each([
    ['gzip', (tar) => gzipSync(tar)],
    ['gzip in several members', (tar) => Buffer.concat(halves(tar).map((half) => gzipSync(half)))],
    ['zstd', (tar) => zstd(tar)],
    [
      'zstd in several frames, as zstd:chunked is',
      (tar) => Buffer.concat(halves(tar).flatMap((half) => [zstd(half), skippable])),
    ],
  ])('%s', async (_, compress) => {
    const content = readFileSync('/bin/busybox');
    const tar = await tarOf([{ name: 'busybox', content }, 'last=1']);
    const tree = await treeOf(layoutOf([{ tar, stored: compress(tar) }]));
    expect(Object.keys(tree)).toEqual(['/busybox', '/last']);
    expect(tree['/busybox']).toContain(sha256(content).slice(0, 12));
  });

  test('a zstd window that would take gigabytes is refused', async () => {
    const tar = await tarOf(['a=1']);
    await expect(treeOf(layoutOf([{ tar, stored: zstd(tar, '--long=30') }]))).rejects.toThrow(
      'window is over',
    );
  });
});

test('devices stay behind, and a layer may end without padding', async () => {
  const tar = await tarOf([{ name: 'null', type: 'character-device' }, 'again=>null', 'a=1']);
  expect(Object.keys(await treeOf(layoutOf([tar.subarray(0, 3 * 512 + 1)])))).toEqual(['/a']);
});

test.each([
  [['f=1', 'f/a=2'], '"f/a" in the image lies beneath a file'],
  [['h=>absent'], 'is a hard link to no file'],
  [['d/', 'h=>d'], 'is a hard link to no file'],
  [['a->b', 'b->a', 'a/c=1'], 'loop of links'],
  [['d/a=1', 'd/.wh...'], 'a whiteout that names no file'],
  [['.=1'], 'takes the place of the root'],
  [[`${'x'.repeat(256)}=1`], 'longer than 255 bytes'],
  [[`${'x/'.repeat(5000)}a=1`], 'lies too deep'],
])('a layer that no file system can hold is refused: %#', async (entries, message) => {
  await expect(treeOf(await imageOf(entries))).rejects.toThrow(message);
});

test('names that are not UTF-8 are left out with a note, and the rest is kept', async () => {
  const script = String.raw`mkdir in; cd in; odd=$(printf 'caf\351'); mkdir $odd; echo 1 >$odd/a; ln $odd/a kept; ln -s $odd link`;
  const tar = execFileSync('sh', ['-ec', `${script}; tar --sort=name -c .`], { cwd: dir });
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  expect(Object.keys(await treeOf(layoutOf([tar])))).toEqual(['/kept']);
  expect(String(stderr.mock.calls)).toContain("2 of the image's names are not UTF-8");
  execFileSync('rm', ['-r', join(dir, 'in')]);
});

test('a sparse file is refused, and not sent with its holes closed', async () => {
  writeFileSync(join(dir, 'sparse'), 'start');
  truncateSync(join(dir, 'sparse'), 2 ** 20);
  for (const format of ['gnu', 'pax']) {
    const tar = execFileSync('tar', ['--sparse', `--format=${format}`, '-cC', dir, 'sparse']);
    await expect(treeOf(layoutOf([tar]))).rejects.toThrow('is a sparse file');
  }
});

test('a bomb is refused by the size that it declares, or after a stretch with no file', async () => {
  const declares = await tarOf([{ name: 'zeros', pax: { size: String(2 ** 36) } }]);
  await expect(treeOf(layoutOf([{ tar: declares, stored: gzipSync(declares) }]))).rejects.toThrow(
    'unpacks to far more',
  );
  const stored = Buffer.concat(Array(10_000).fill(gzipSync(Buffer.alloc(2 ** 20))));
  await expect(treeOf(layoutOf([{ tar: 'never reached', stored }]))).rejects.toThrow('unpacks to far more');
});

test('too many files are refused, also where they are only implied', () => {
  const deep = 'd/'.repeat(999);
  const changes = Array.from({ length: LIMITS.filesPerTree / 400 }, (_, at) => ({
    kind: 'directory',
    path: `${at}/${deep}`,
  }));
  expect(() => new RootFileSystem().applyLayer(changes)).toThrow('over 400,000 files');
});

test('a layer that is damaged, cut short or foreign is refused, and is not remembered', async () => {
  const tar = await tarOf([{ name: 'a', content: 'text'.repeat(50_000) }]);
  const changed = Buffer.from(tar).fill('x', 600, 601);
  await expect(treeOf(layoutOf([{ tar, stored: changed }]))).rejects.toThrow(
    'layer 1 of 1 does not match its digest',
  );
  for (const stored of [gzipSync(tar).subarray(0, 200), Buffer.alloc(2000, 'foreign')])
    await expect(treeOf(layoutOf([{ tar, stored }]))).rejects.toThrow(/cannot be read as|does not match/);
  expect(Object.keys(await treeOf(layoutOf([tar])))).toEqual(['/a']);
});
