import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { Client, endpointOf } from '@intertie/api';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { upload } from '../packages/cli/src/files/upload.ts';
import { scratch, start } from './support/command.ts';
import { Federation } from './support/federation.ts';

const MB = 1_000_000;
const net = new Federation();
const sha256 = (content) => createHash('sha256').update(content).digest('hex');
const blobOf = (content) => ({ hash: sha256(content), bytes: Buffer.byteLength(content) });
const shell = (script, cwd) => execFileSync('sh', ['-ec', script], { cwd, encoding: 'utf8' });

/** Stands between the command and site a, and counts what is sent. `onSent` may break or pause the connection. */
async function proxy(onSent = () => undefined) {
  const seen = { bytes: 0 };
  const { port } = new URL(endpointOf(net.a.dir).url);
  const server = createServer((socket) => {
    const gateway = connect(port, '127.0.0.1');
    socket.on('data', (data) => {
      seen.bytes += data.length;
      onSent(seen.bytes, socket, data);
    });
    for (const [from, to] of [
      [socket, gateway],
      [gateway, socket],
    ])
      from
        .on('error', () => undefined)
        .on('close', () => to.destroy())
        .pipe(to);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const env = {
    INTERTIE_URL: `http://127.0.0.1:${server.address().port}`,
    INTERTIE_TOKEN: endpointOf(net.a.dir).token,
  };
  return { seen, start: (words, cwd) => start(words, { cwd, env }) };
}

async function clientOf(name) {
  const { token } = await net.a.client.addUser(name);
  return new Client(() => ({ ...endpointOf(net.a.dir), token }));
}

describe.skipIf(!inject('sandboxed'))('--carry', () => {
  beforeAll(() =>
    net.up([1, 2], {
      edit: (text) => text.replace('# users = { ada = "2T" }', 'users = { ada = "100K" }'),
    }),
  );
  afterAll(() => net.down());

  test('a partner sees the tree exactly, read-only, by its name and by its real path', async () => {
    const dir = scratch({ 'real/ref/a.fa': 'ACGT', 'real/ref/sub/run': '#!/bin/sh\n', 'data/x': 'linked' });
    shell(
      `ln -s real name; cd real/ref; chmod 750 sub/run; chmod 640 a.fa; ln a.fa b.fa; ln -s ${dir}/data/x out; mkdir empty
       find . -depth -exec touch -hd '2020-01-02 03:04:05.678' {} +`,
      dir,
    );
    const script = `cd ${dir}/name/ref; pwd -P; find . -printf '%p %y %m %T@ %l\\n' | sort; cat out; [ a.fa -ef b.fa ]`;
    const words = ['run', '--sites', 'b', '--carry', 'name/ref', '--carry', 'data', '--', 'sh', '-ec'];
    expect(await net.ok([...words, `${script}; ! touch new 2>/dev/null`], dir)).toBe(shell(script));
  });

  test('a path in the home directory is also in that of the task', async () => {
    const HOME = scratch({ 'ref/a.fa': 'ACGT' });
    const words = ['run', '--sites', 'b', '--carry', '~/ref', '--', 'sh', '-c', 'cat ~/ref/a.fa'];
    expect((await start(words, { cwd: scratch(), env: { HOME, INTERTIE_DIR: net.a.dir } }).done).stdout).toBe(
      'ACGT',
    );
  });

  test('a tree is sent once, then only what changed, and again when the gateway has lost it', async () => {
    const files = Array.from({ length: 300 }, (_, at) => [`t/${at}`, randomBytes(at < 3 ? MB : 100)]);
    const dir = scratch(Object.fromEntries(files));
    const sentBy = async (content) => {
      const { seen, start } = await proxy();
      const words = ['submit', '--local-only', '--carry', 't', '--', 'sha256sum', `${dir}/t/9`];
      const id = (await start(words, dir).done).stdout.trim();
      await net.ended(id);
      expect(await net.log(id, 0)).toContain(sha256(content));
      return seen.bytes;
    };
    expect(await sentBy(files[9][1])).toBeGreaterThan(3 * MB);
    expect(await sentBy(files[9][1])).toBeLessThan(5_000);
    const changed = randomBytes(100);
    writeFileSync(join(dir, 't/9'), changed);
    expect(await sentBy(changed)).toBeLessThan(100_000);
    rmSync(join(net.a.dir, 'files/user-admin', sha256(files[0][1])));
    expect(Math.floor((await sentBy(changed)) / MB)).toBe(1);
  });

  test.each(['connection', 'command', 'gateway'])(
    'a large file goes on after the %s is lost',
    async (lost) => {
      const content = randomBytes(60 * MB);
      const dir = scratch({ big: content });
      const words = ['run', '--local-only', '--carry', 'big', '--', 'sha256sum', `${dir}/big`];
      const incoming = join(net.a.dir, 'files/incoming');
      let paused = null;
      const { seen, start } = await proxy((bytes, socket) => {
        if (bytes > 40 * MB) paused ??= socket.unpipe().pause();
      });
      let command = start(words, dir);
      const partialBytes = () => {
        const name = readdirSync(incoming).find((each) => each.endsWith(sha256(content)));
        return name ? statSync(join(incoming, name)).size : 0;
      };
      await expect.poll(() => paused && partialBytes()).toBeGreaterThan(30 * MB);
      if (lost === 'command') command.child.kill('SIGKILL');
      if (lost === 'gateway') await net.a.stop('SIGKILL').then(() => net.restart(net.a));
      paused.destroy();
      if (lost === 'command') command = start(words, dir);
      expect((await command.done).stdout).toContain(sha256(content));
      expect(seen.bytes).toBeLessThan(75 * MB);
    },
  );

  test('a source that cannot seek, such as a layer of an image, goes on from the middle too', async () => {
    const content = randomBytes(20 * MB);
    const blob = blobOf(content);
    async function* broken() {
      yield content.subarray(0, 5 * MB);
      await expect.poll(() => readdirSync(join(net.a.dir, 'files/incoming')).join()).toContain(blob.hash);
      throw new Error('broken');
    }
    await expect(net.a.client.resumeUpload(blob, 0, broken())).rejects.toThrow('broken');
    expect(await net.a.client.uploadOffset(blob)).toBeGreaterThan(0);
    async function* readBlobs() {
      yield { hash: blob.hash, chunks: [0, 7, 14].map((at) => content.subarray(at * MB, (at + 7) * MB)) };
    }
    await upload(net.a.client, { blobs: [blob], readBlobs });
    expect(await net.a.client.missing([blob])).toEqual([]);
  });

  test('a file that shrinks while it is sent is named, and not tried again', async () => {
    const dir = scratch({ big: randomBytes(60 * MB) });
    const { start } = await proxy((bytes) => bytes > MB && truncateSync(join(dir, 'big'), 40 * MB));
    const { code, stderr } = await start(['submit', '--in', 'big', '--', 'true'], dir).done;
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/^[^\n]*big changed while it was being sent.*\n$/),
    ]);
  });

  test('scripts, job files, estimates, reruns and status all know what is carried', async () => {
    const data = scratch({ ref: 'ACGT' });
    const cwd = scratch({
      'job.sh': `#!/bin/sh\n#INTERTIE --carry ${data}\ncat ${data}/ref\nexit 3\n`,
      'job.toml': `carry = "${data}"\n[modules.one]\ncommand = "grep ACGT ${data}/ref"\n`,
    });
    const uploads = () => readdirSync(join(net.a.dir, 'files/user-admin'));
    const before = uploads();
    await net.ok(['estimate', 'job.sh'], cwd);
    await net.ok(['submit', '--check', 'job.sh'], cwd);
    expect(uploads()).toEqual(before);
    await net.ok(['wait', (await net.ok(['submit', 'job.toml'], cwd)).trim()]);
    const first = (await net.ok(['submit', 'job.sh'], cwd)).trim();
    await net.ended(first);
    rmSync(join(data, 'ref'));
    const again = (await net.ok(['rerun', first])).trim();
    await net.ended(again);
    expect(await net.log(again, 0)).toBe('ACGT');
    expect(await net.ok(['status', again])).toContain(`With --carry ${data} (4 B)`);
    expect((await net.json(['status', again])).mounts).toMatchObject([{ path: data, bytes: 4 }]);
  });

  test('a directory of --in leaves its credentials, unless one is named itself', async () => {
    const dir = scratch({ '.env': 'TOKEN=x', 'app/.netrc': 'x', 'app/main.py': '', 'app/notes': '' });
    const find = ['--', 'sh', '-c', 'find . -type f | sort'];
    expect(
      await net.run(['run', '--in', '.', '--in', '.env', '--leave-out', 'app/notes', ...find], dir),
    ).toMatchObject({
      stdout: './.env\n./app/main.py\n',
      stderr: expect.stringContaining('Credentials are not sent: app/.netrc.'),
    });
  });

  test('a glob leaves credentials too, and so does a link or a second name', async () => {
    const dir = scratch({
      'c/data': 'x',
      'c/id_rsa': 'x',
      'c/site/intertie.toml': '',
      'c/site/admin.token': 'x',
      'c/site/store/db': 'x',
      'app/prod': 'x',
      'app/.netrc': 'x',
      other: 'x',
    });
    shell(`ln -s prod app/.env; ln app/.netrc app/old; ln -s ${dir}/other app/.pgpass`, dir);
    const sent = (...words) => net.ok(['run', ...words, '--', 'sh', '-c', 'find . -type f | sort'], dir);
    expect(await sent('--in', 'c/**', '--in', 'app')).toBe('./c/data\n');
    expect(await sent('--in', 'app', '--in', 'app/.env')).toBe('./app/prod\n');
  });

  test('a tree that is lost between its upload and the submission is sent again', async () => {
    const content = randomBytes(100);
    const dir = scratch({ ref: content });
    let losses = 0;
    const { start } = await proxy((_bytes, _socket, data) => {
      if (data.includes('POST /v1/jobs ') && losses++ === 0)
        rmSync(join(net.a.dir, 'files/user-admin', sha256(content)));
    });
    const { stdout } = await start(['run', '--carry', 'ref', '--', 'sha256sum', `${dir}/ref`], dir).done;
    expect([losses, stdout]).toEqual([2, expect.stringContaining(sha256(content))]);
  });

  test("a program can mount a tree, but not with another user's files or a false size", async () => {
    const [owner, other] = [await clientOf('owner'), await clientOf('other')];
    await owner.upload(blobOf('secret'), [Buffer.from('secret')]);
    const entries = [{ path: 'root', content: blobOf('secret'), executable: false }];
    const tree = await owner.storeTree(entries);
    const job = (mount) => ({ command: ['cat', '/data/x'], mounts: [{ path: '/data/x', tree, ...mount }] });
    const { id } = await owner.submit(job());
    await net.ended(id);
    expect(await net.log(id, 0)).toBe('secret');
    await expect(other.submit(job())).rejects.toMatchObject({ status: 410 });
    await other.storeTree(entries);
    await expect(other.submit(job())).rejects.toMatchObject({ status: 410 });
    expect([await owner.missingOfTree(tree), await other.missingOfTree(tree)]).toEqual([
      [],
      [blobOf('secret')],
    ]);
    for (const mount of [
      { tree: { ...tree, bytes: 1 } },
      { tree: { manifest: blobOf('secret'), bytes: 0 } },
      { path: 'data' },
      { path: '/proc/x' },
      { path: '/' },
    ])
      await expect(owner.submit(job(mount)), JSON.stringify(mount)).rejects.toMatchObject({ status: 400 });

    await owner.remove({ jobs: [id], uploads: true });
    expect(await owner.missingOfTree(tree)).toEqual([tree.manifest]);
  });

  test('a tree that is half sent outlasts a restart and a sweep, until its user gives it up', async () => {
    const client = await clientOf('slow');
    const [sent, unsent] = [blobOf('sent'), blobOf('unsent')];
    const tree = await client.storeTree([
      { path: 'root', executable: false },
      { path: 'root/sent', content: sent, executable: false },
      { path: 'root/unsent', content: unsent, executable: false },
    ]);
    expect(await client.missingOfTree(tree)).toHaveLength(2);
    await client.upload(sent, [Buffer.from('sent')]);
    await net.a.stop('SIGKILL');
    await net.restart(net.a);
    await expect.poll(async () => (await net.a.client.remove({ uploads: true })).swept).toBe(true);
    expect(await client.missingOfTree(tree)).toEqual([unsent]);

    await expect.poll(async () => (await client.remove({ uploads: true })).swept).toBe(true);
    expect(await client.missing([sent])).toEqual([sent]);
  });

  test('a tree past the quota is refused before it is read', async () => {
    const { token } = await net.a.client.addUser('ada');
    const dir = scratch({ huge: '' });
    truncateSync(join(dir, 'huge'), 2 ** 40);
    const env = { INTERTIE_URL: endpointOf(net.a.dir).url, INTERTIE_TOKEN: token };
    const { stderr } = await start(['submit', '--carry', 'huge', '--', 'true'], { cwd: dir, env }).done;
    expect(stderr).toMatch(/--carry huge has 1(\.0)? ?T.*quota of ada/);
  });

  test('interrupted uploads cannot add up to more than the quota', async () => {
    const ada = await clientOf('ada');
    const blobs = ['a', 'b'].map((digit) => ({ hash: digit.repeat(64), bytes: 90_000 }));
    const incoming = () => readdirSync(join(net.a.dir, 'files/incoming')).join();
    for (const blob of blobs) {
      async function* broken() {
        yield Buffer.alloc(80_000);
        await expect.poll(incoming).toContain(blob.hash);
        throw new Error('broken');
      }
      await expect(ada.resumeUpload(blob, 0, broken())).rejects.toThrow('broken');
      expect(await ada.uploadOffset(blob)).toBeGreaterThan(20_000);
    }
    expect(await ada.uploadOffset(blobs[0])).toBe(0);
    await expect(ada.resumeUpload(blobs[1], 5, [Buffer.alloc(89_995)])).rejects.toMatchObject({
      status: 409,
    });
    await ada.remove({ uploads: true });
    expect(await ada.uploadOffset(blobs[1])).toBe(0);
  });
});
