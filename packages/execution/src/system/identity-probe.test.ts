import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { TEST_SOFTWARE } from '../../../../scripts/support/test-software.ts';
import { identityCheck, identityIn, identityProbe } from './identity-probe.ts';

const packageOf = (name, file) => `
printf 'Package: ${name}\\nStatus: install ok installed\\nVersion: 1\\nArchitecture: all\\nMaintainer: m\\nDescription: d\\n\\n' >>var/lib/dpkg/status
echo ${file} >var/lib/dpkg/info/${name}.list
install -D /dev/null .${file}`;

const PACKAGED_FILE = 'usr/lib/*/perl-base/Carp.pm';
/** Shell that has the effect on the cache that the next minute would have. */
const nextMinute = (root) => `rm ${root}.cache/cache/recent-*`;

describe.skipIf(!inject('sandboxed') || !inject('testSoftware'))('the identity of a Debian machine', () => {
  let dir = '';
  let original = {};

  function newRoot(change = '') {
    const root = mkdtempSync(join(dir, 'root-'));
    // Links to the same files are quick to make, so a change must replace a file and not write to it.
    const unshare = 'cp var/lib/dpkg/status status && mv status var/lib/dpkg';
    execFileSync('sh', ['-ec', `umask 022; cp -al ../debian/. .; ${unshare}\n${change}`], { cwd: root });
    mkdirSync(`${root}.cache`);
    return root;
  }

  function runIn(root, script, options = []) {
    const mounts = [
      '--ro-bind',
      root,
      '/',
      '--dev',
      '/dev',
      '--proc',
      '/proc',
      '--bind',
      `${root}.cache`,
      '/tmp',
    ];
    return spawnSync(
      'bwrap',
      ['--unshare-all', ...mounts, ...options, 'sh', '-c', script, 'sh', 'echo', 'ran'],
      { encoding: 'utf8' },
    );
  }

  const identityOf = (root, options = []) =>
    identityIn(runIn(root, identityProbe('/tmp/cache'), options).stdout);

  beforeAll(() => {
    dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    mkdirSync(join(dir, 'debian'));
    execFileSync('tar', ['-xpf', TEST_SOFTWARE.debianTar, '--exclude=./dev/*', '-C', join(dir, 'debian')]);
    original = identityOf(newRoot());
  });
  afterAll(() => rmSync(dir, { recursive: true, force: true }));

  test('names the system, and the maker of the CPU', () => {
    expect(original).toEqual({
      system: expect.stringMatching(/^debian-12-[0-9a-f]{24}$/),
      cpuModel: expect.stringMatching(/^\w+-[0-9a-f]{12}$/),
    });
  });

  test('is the same on a like machine', () => {
    const root = newRoot(`${packageOf('linux-image-6.1.0-9-amd64', '/lib/modules/6.1.0-9/x.ko')}
      ${packageOf('slurmd', '/usr/sbin/slurmd')}
      ${packageOf('slurm-client', '/usr/share/man/man1/sbatch.1.gz')}
      ${packageOf('strace', '/usr/bin/strace')}
      for file in usr/local/bin/intertie usr/local/bin/sbatch usr/local/lib/node_modules/intertie/x.js \\
        usr/local/cuda/bin/nvcc usr/lib/x/__pycache__/x.pyc etc/hostname etc/timezone etc/profile.d/site.sh
      do install -D /dev/null $file; done
      install -D -m 600 /dev/null usr/local/etc/host.key
      cp etc/ld.so.conf conf && mv conf etc/ld.so.conf`);
    expect(identityOf(root, ['--hostname', 'other'])).toEqual(original);
  });

  test.each([
    ['an upgrade', "sed -i '0,/^Version: .*/s//&1/' var/lib/dpkg/status"],
    ['a new package', packageOf('libblas3', '/usr/lib/libblas.so.3')],
    ['the headers that programs are compiled with', packageOf('linux-libc-dev', '/usr/include/linux/fs.h')],
    ['a program in /usr/local', 'echo >"usr/local/bin/-a b"'],
    ['another alternative', 'ln -sfn /usr/bin/less etc/alternatives/pager'],
    ["a language's settings", 'install -D /dev/null etc/R/Rprofile.site'],
  ])('changes with %s, though it was cached', (_, change) => {
    const root = newRoot();
    expect(identityOf(root)).toEqual(original);
    execFileSync('sh', ['-ec', `umask 022\n${change}`], { cwd: root });
    expect(identityOf(root).system).toMatch(/^debian-12-/);
    expect(identityOf(root).system).not.toBe(original.system);
  });

  test.each([
    ['an edit to a packaged file', `sed -i 's/^use strict/use STRICT/' ${PACKAGED_FILE}`],
    ['a packaged file that was removed', `rm ${PACKAGED_FILE}`],
    ['a library that no package owns', 'install -D /dev/null usr/lib/python3/dist-packages/x/__init__.py'],
  ])('changes within a minute of %s', (_, change) => {
    const root = newRoot();
    expect(identityOf(root)).toEqual(original);
    execFileSync('sh', ['-ec', `umask 022\n${change}\n${nextMinute(root)}`], { cwd: root });
    expect(identityOf(root).system).toMatch(/^debian-12-/);
    expect(identityOf(root).system).not.toBe(original.system);
  });

  test('changes with the bytes of a file, at the same size and time', () => {
    const withText = (text) =>
      identityOf(newRoot(`echo ${text} >usr/local/bin/x; touch -d @1 usr/local/bin/x`));
    expect(withText('a').system).not.toBe(withText('b').system);
  });

  test('is computed once', () => {
    const root = newRoot();
    identityOf(root);
    const cache = `${root}.cache/cache`;
    execFileSync('sh', ['-ec', nextMinute(root)]);
    const entries = readdirSync(cache).filter((name) => !name.startsWith('lock'));
    expect(entries).toHaveLength(1);
    writeFileSync(join(cache, entries[0]), 'from-the-cache\n');
    expect(identityOf(root).system).toBe('from-the-cache');
  });

  test.each(['var/lib/dpkg/status', 'usr/bin/join', 'usr/bin/mawk', 'usr/bin/xargs', 'usr/bin/find'])(
    'is unknown without %s',
    (path) => {
      expect(identityOf(newRoot(`rm ${path}`)).system).toBeUndefined();
    },
  );

  test('the kind of CPU follows the instruction set, and not the kernel', () => {
    const root = newRoot();
    const modelWith = (flags, model = 85) => {
      const cpuinfo = `vendor_id\t: GenuineIntel\nmodel\t\t: ${model}\ncpu MHz\t\t: ${flags.length}\nflags\t\t: ${flags}\n`;
      writeFileSync(join(dir, 'cpuinfo'), cpuinfo);
      return identityOf(root, ['--ro-bind', join(dir, 'cpuinfo'), '/proc/cpuinfo']).cpuModel;
    };
    const plain = modelWith('sse2 avx2');
    expect(modelWith('pti avx2 hypervisor sse2')).toBe(plain);
    expect(modelWith('sse2 avx2 avx512f')).not.toBe(plain);
    expect(modelWith('sse2 avx2', 106)).not.toBe(plain);
  });

  test('a node starts a copy only if it has what the copy needs', () => {
    const root = newRoot();
    const start = (needs) => runIn(root, identityCheck(needs, '/tmp/cache', '/tmp/report'));
    expect(start(original)).toMatchObject({ status: 0, stdout: 'ran\n' });
    expect(start({ system: 'rocky-9' })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: 'the node does not run the system rocky-9\n',
    });
    expect(start({ ...original, cpuModel: 'other' })).toMatchObject({ status: 1, stdout: '' });
    expect(identityIn(readFileSync(`${root}.cache/report`, 'utf8'))).toEqual(original);
  });
});
