// Home's system is a minimal Debian, and the partner runs this machine's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@intertie/api';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { TEST_SOFTWARE } from '../scripts/support/test-software.ts';
import { intertie } from './support/command.ts';
import { Federation } from './support/federation.ts';

const SITE_FILES = `umask 022
echo tool >usr/local/bin/tool
echo licensed >usr/local/bin/licensed
echo licensed >usr/bin/licensed
echo private >usr/local/etc/private && chmod 640 usr/local/etc/private
mkdir -m 700 usr/local/lib/closed && echo private >usr/local/lib/closed/file
printf -- '-----BEGIN RSA PRIVATE KEY-----\\n%064d\\n-----END RSA PRIVATE KEY-----\\n' 0 >usr/local/share/server.pem
mkdir etc/R etc/site && echo shown >etc/R/Rprofile.site && echo password >etc/site/settings
echo data >srv/data`;
const KEPT_BACK = [
  '/usr/local/bin/licensed /usr/bin/licensed /usr/local/etc/private /usr/local/lib/closed /usr/local/share/server.pem',
  '/etc/site /etc/shadow /etc/apt /var/lib/dpkg /srv /root',
].join(' ');

describe.skipIf(!inject('tracing') || !inject('testSoftware'))("an image of home's system", () => {
  const net = new Federation();
  const users = {};
  let [root, image] = ['', undefined];

  const storeOf = (user) => join(net.a.dir, 'files', `user-${user}`);
  const command = (...words) =>
    intertie(['system-image', ...words], {
      env: { INTERTIE_DIR: net.a.dir, XDG_CACHE_HOME: join(net.root, 'cache') },
    });

  function copy(user, script, fields = { mounts: [{ path: '/', tree: image.tree }] }) {
    const traced = { user, uid: 2000, group: 'lab', gid: 2000, home: `/home/${user}`, shell: '/bin/sh' };
    return { command: ['sh', '-c', script], forward: true, traced, ...fields };
  }

  async function printedBy(user, ...request) {
    const { id } = await users[user].submit(copy(user, ...request));
    expect(await net.ended(id)).toMatchObject([{ state: 'succeeded', site: 'b' }]);
    return net.log(id, 0);
  }

  async function setNeverLeave(list) {
    const path = join(net.a.dir, 'intertie.toml');
    const line = `[travel]\nnever_leave = ${JSON.stringify(list)}\n`;
    writeFileSync(path, readFileSync(path, 'utf8').replace(/^\[travel\]\n(never_leave.*\n)?/m, line));
    await net.a.client.reload();
  }

  beforeAll(async () => {
    await net.up([1, 2]);
    root = join(net.root, 'debian');
    mkdirSync(root);
    execFileSync('tar', ['-xpf', TEST_SOFTWARE.debianTar, '--exclude=./dev/*', '-C', root]);
    execFileSync('sh', ['-ec', SITE_FILES], { cwd: root });
    for (const name of ['ada', 'bob'])
      users[name] = new Client({ url: net.a.client.url, token: (await net.a.client.addUser(name)).token });
    await setNeverLeave(['/usr/local/bin/licen*', '/bin/licensed']);
    expect(await command('publish', '--root', root)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('The image of debian-12-'),
    });
    ({ image } = await users.ada.travelPolicy());
  });
  afterAll(() => net.down());

  test("without it, the partner's other system is the reason for a refusal", async () => {
    await expect.poll(async () => (await net.a.client.peers())[0].nodeClasses[0]?.system).toBeDefined();
    await expect(users.ada.check(copy('ada', 'true', { system: image.system }))).rejects.toThrow(
      new RegExp(`^No partner could run a copy: b runs the system \\S+, not ${image.system}\\.$`),
    );
    const [{ system, cpuModel }] = (await net.a.client.peers())[0].nodeClasses;
    expect(await printedBy('ada', 'echo same', { system, cpuModel })).toBe('same\n');
  });

  test('it holds the system, and nothing private', async () => {
    const script = `cat /usr/local/bin/tool /etc/R/Rprofile.site; perl -e 'print 6 * 7'; for path in ${KEPT_BACK}; do [ ! -e $path ] || echo $path; done`;
    expect(await printedBy('ada', script)).toBe('tool\nshown\n42');
    const partialDirs = ['/usr/bin', ...['bin', 'etc', 'lib', 'share'].map((name) => `/usr/local/${name}`)];
    expect(image.partialDirs.toSorted()).toEqual(partialDirs);
  });

  test("another user's copy mounts it after a restart and a collection, and it is stored once", async () => {
    await net.a.stop();
    await net.restart(net.a);
    await net.ok(['remove', '--uploads']);
    expect(await printedBy('bob', 'cat /usr/local/bin/tool')).toBe('tool\n');
    expect(await net.a.client.quotas()).toMatchObject([
      { user: 'ada', inputBytes: 0 },
      { user: 'admin' },
      { user: 'bob', inputBytes: 0 },
    ]);
    expect(readdirSync(storeOf('admin')).length).toBeGreaterThan(1_000);
  });

  test('only an administrator publishes, only a copy mounts it, and no copy is run again', async () => {
    const { system, tree } = image;
    await expect(
      users.bob.publishSystemImage({ system, tree, partialDirs: [], neverLeave: [] }),
    ).rejects.toMatchObject({
      status: 403,
    });
    await expect(users.bob.withdrawSystemImage()).rejects.toMatchObject({ status: 403 });
    await expect(users.bob.submit({ ...copy('bob', 'true'), traced: undefined })).rejects.toThrow(
      'lacks some of your files',
    );
    const { id } = await users.bob.submit(copy('bob', 'exit 3'));
    expect(await net.ended(id)).toMatchObject([{ state: 'failed', attempts: 1 }]);
    await expect(users.bob.rerun(id)).rejects.toThrow('is a copy of a Slurm job');
  });

  test('a directory that is no system is refused', async () => {
    expect(await command('publish', '--root', net.gateDir)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('whole root file system'),
    });
  });

  test('it is not used once more may never leave', async () => {
    await setNeverLeave(['/usr/local/bin/tool']);
    expect((await users.ada.travelPolicy()).image).toBeUndefined();
    expect((await command('show')).stdout).toContain('before /usr/local/bin/tool was added');
    await expect(users.ada.submit(copy('ada', 'true'))).rejects.toThrow('lacks some of your files');
  });

  test('withdrawing it frees its room', async () => {
    expect((await command('withdraw')).stdout).toContain('No image is published');
    expect(readdirSync(storeOf('admin'))).toEqual([]);
  });
});
