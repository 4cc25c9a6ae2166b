import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { MPI_TAG, runMpiExample } from './support/mpi.ts';

describe.skipIf(!inject('sandboxed'))('a guest under bubblewrap', () => {
  const net = new Federation();
  // The tag "everything" shows a directory that holds the site's own.
  const edit = (text) => `${text}${MPI_TAG}[tags.everything]\npaths = [${JSON.stringify(net.root)}]\n`;
  beforeAll(() => net.up([1, 2], { edit }));
  afterAll(() => net.down());

  const guest = async (script, options = [], cwd = undefined) =>
    (await net.run(['run', '--sites', 'b', ...options, '--', 'sh', '-c', script], cwd)).stdout;

  test("sees neither the gateway's key and store nor another task's files and processes", async () => {
    const other = await net.submit(
      '--needs gate --sites b --in secret',
      `echo > mine; echo up; ${net.gate('go')}`,
      scratch({ secret: 'hush' }),
    );
    await expect.poll(() => net.log(other, 0)).toBe('up\n');
    const hash = createHash('sha256').update('hush').digest('hex');
    const names = ['gateway.key', 'admin.token', 'CURRENT', 'secret', 'mine', hash]
      .map((name) => `-name ${name}`)
      .join(' -o ');
    const search = `find / /proc/*/root/task/ \\( -path /usr -o -path /sys -o -path /proc \\) -prune -o \\( ${names} \\) -print`;
    expect(await guest(`${search}; ls ${net.b.dir}; grep -l 'unti[l]' /proc/[0-9]*/cmdline; echo done`)).toBe(
      'done\n',
    );
    expect(await guest(`ls -A ${net.b.dir}; ls ${dirname(net.b.dir)}`, ['--needs', 'everything'])).toBe(
      'a\nb\ntestnet.json\n',
    );
    net.open('go');
    await net.ended(other);
  });

  test("holds none of the gateway's open files", async () => {
    const targets = (await guest('readlink /proc/1/fd/* /proc/$$/fd/*')).trim().split('\n');
    expect(new Set(targets.filter((target) => !target.startsWith('pipe:')))).toEqual(
      new Set(['/run/intertie-command']),
    );
  });

  test("reaches no network, not even its host's API", async () => {
    const { port } = new URL(readFileSync(join(net.b.dir, 'api.url'), 'utf8').trim());
    const script = `tail -n +3 /proc/net/dev | cut -d: -f1 | grep -c eth; bash -c ': </dev/tcp/127.0.0.1/${port}' || echo refused`;
    expect(await guest(script)).toBe('0\nrefused\n');
  });

  test("has a clean environment, and the user's variables act only inside", async () => {
    const dir = scratch();
    writeFileSync(join(dir, 'outside.sh'), `touch ${dir}/escaped`);
    const options = ['ENV', 'BASH_ENV'].flatMap((name) => ['--env', `${name}=${dir}/outside.sh`]);
    const names = (await guest('env | cut -d= -f1', options)).trim().split('\n');
    const expected =
      /^(INTERTIE_\w+|(BASH_)?ENV|PATH|HOME|USER|LOGNAME|TMPDIR|LANG|CUDA_VISIBLE_DEVICES|\w+_(THREADS|CPU_COUNT)|GOMAXPROCS|UCX_TLS|(OLD)?PWD|SHLVL|_)$/;
    expect(names.filter((name) => !expected.test(name))).toEqual([]);
    expect(() => readFileSync(join(dir, 'escaped'))).toThrow('ENOENT');
  });

  test('can make no namespace, and no large System V object, to hide memory in', async () => {
    const attempts = {
      unshare: 'unshare -U true',
      clone: 'bwrap --unshare-user --bind / / true',
      segment: 'ipcmk -M 1M',
      huge: 'ipcmk -M 4G',
      queue: 'ipcmk -Q',
      semaphores: 'ipcmk -S 1000',
      'small-segment': 'ipcmk -M 56',
      'small-set': 'ipcmk -S 17',
      threads: 'seq 200000 | sort --parallel=2',
    };
    const script = Object.entries(attempts).map(([name, line]) => `${line} >/dev/null && echo ${name}`);
    expect(await guest(script.join(';'))).toBe('small-segment\nsmall-set\nthreads\n');
    const own = await net.ok(['run', '--local-only', '--', 'sh', '-c', script.join(';')]);
    expect(own).toMatch(/segment\nhuge\nqueue\nsemaphores\n/);
  });

  test.runIf(inject('mpi'))('runs MPI without System V shared memory', async () => {
    expect(await net.ended(await runMpiExample(net, 'b', 2))).toMatchObject([{ state: 'succeeded' }]);
  });

  test.runIf(inject('java'))(
    "runs the site's Java, whose files in /usr are links into /etc, on its own CPUs",
    async () => {
      const main =
        'System.out.print(java.util.UUID.randomUUID().version() + " " + Runtime.getRuntime().availableProcessors());';
      const dir = scratch({ 'Id.java': `class Id { public static void main(String[] words) { ${main} } }` });
      expect(await guest('java Id.java 2>&1', ['--in', 'Id.java'], dir)).toBe('4 1');
    },
  );
});
