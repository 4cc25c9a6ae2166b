// What a task with mounts really sees under bubblewrap.
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { scratchDir } from '../../../../files/src/testing/scratch.ts';
import { bareImage, busyboxImage, link } from '../../testing/mounts.ts';
import { needing, siteWith } from '../../testing/runtime-site.ts';
import { guest, launch } from '../../testing/site.ts';

const site = (options) => siteWith('bubblewrap', 'runner', options);
const tagged = (key, script, more) => launch(key, script, { ...needing({ tags: ['tool'] }), ...more });
const tool = (paths, setup = '', launcher = '') => ({ tags: () => ({ tool: { paths, setup, launcher } }) });
const skeletons = ({ dir }) => readdirSync(dir.path('layout')).filter((name) => name.startsWith('skeleton'));

/** The lines that a task printed, if it succeeded. */
async function linesOf(running) {
  const { cause, stdout, stderr } = await running;
  expect({ cause, stderr }).toEqual({ cause: 'completed', stderr: '' });
  return stdout.trimEnd().split('\n');
}

describe.runIf(inject('sandboxed'))("beside the host's system", () => {
  test('a mount may lie where the host has no mount point, and hides nothing else', async () => {
    const trees = {
      '/usr/bin/python9.9': '#!/bin/sh\necho python',
      '/usr/bin/python9': link('python9.9'),
      '/lib/python9.9': { 'os.py': 'os\n' },
      '/usr/local/conda/envs/x': { file: 'conda\n' },
      '/etc/alternatives/python9': link('/usr/bin/python9'),
    };
    const list = 'ls -A /usr/bin/ /usr/lib/ /usr/local/ /etc/alternatives/';
    const script = `/etc/alternatives/python9; cat /lib/python9.9/os.py /usr/local/conda/envs/x/file
      echo awk | awk 1; touch /usr/bin/x /usr/lib/x /usr/local/conda/x 2>/dev/null; ${list}`;
    const { run } = await site();
    const plain = await linesOf(run(guest('plain', list)));
    const added = ['python', 'os', 'conda', 'awk', 'python9', 'python9.9', 'python9.9', 'conda', 'python9'];
    expect((await linesOf(run(guest('t', script), { trees }))).sort()).toEqual([...plain, ...added].sort());
  });

  test("the host's program finds a mount from its own real path, though its directory has gained a name", async () => {
    const software = scratchDir();
    for (const dir of ['bin', 'lib', 'share']) mkdirSync(join(software, dir));
    const root = software.replace(/\/[^/]+/g, '../');
    const script = `cd "$(dirname "$(readlink -f "$0")")/.."; cat lib/module share/data; cut -c-4 ${root}etc/group`;
    writeFileSync(join(software, 'bin/tool'), script);
    for (const file of ['lib/module', 'share/data']) writeFileSync(join(software, file), 'host\n');
    const trees = { [`${software}/bin/added`]: '', [`${software}/lib/module`]: 'mine\n' };
    const running = (await site(tool([software]))).run(tagged('t', `sh ${software}/bin/tool`), { trees });
    expect(await linesOf(running)).toEqual(['mine', 'host', 'task']);
  });

  test("a mount may cover the host's file or link, even its shell", async () => {
    const trees = { '/usr/bin/tac': 'mine\n', '/bin/sh': 'broken\n', '/usr/bin/sleep': link('tac') };
    const task = launch('t', '', { command: ['cat', '/usr/bin/tac', '/bin/sh', '/bin/sleep'] });
    expect(await linesOf((await site()).run(task, { trees }))).toEqual(['mine', 'broken', 'mine']);
  });

  test("a tree's links lead nowhere on the host, while the sandbox is made or afterwards", async () => {
    const host = scratchDir();
    writeFileSync(join(host, 'secret'), 'secret');
    // Bubblewrap has the host's root at /oldroot while it works.
    const ways = { absolute: host, old: `/oldroot${host}`, up: `../../../../../oldroot${host}` };
    const trees = {
      '/data': Object.fromEntries(Object.entries(ways).map(([name, target]) => [name, link(target)])),
      '/tmp/way': link(`/oldroot${host}`),
      '/tmp/way/a': 'a\n',
      '/data/absolute/b/file': 'b\n',
      '/data/old/c': { file: 'c\n' },
      '/data/up/d': link('a'),
    };
    const script =
      'cat /tmp/way/a /data/absolute/b/file /data/old/c/file /data/up/d; ! cat /data/*/secret 2>/dev/null';
    expect(await linesOf((await site()).run(guest('t', script), { trees }))).toEqual(['a', 'b', 'c', 'a']);
    expect(readdirSync(host)).toEqual(['secret']);
  });

  test('names stay text, in paths, trees and links', async () => {
    const names = ['$(touch ran)', "it's", '--bind', '*', 'two\nlines\n', ' \\0 %s ', '.hidden', '..dots'];
    const each = (thing) => Object.fromEntries(names.map((name) => [name, thing(name)]));
    const trees = {
      '/files': each((name) => name),
      '/dirs': each((name) => ({ file: name })),
      '/links': each((name) => link(`/files/${name}`)),
      ...Object.fromEntries(['/files', '/dirs', '/links'].map((dir) => [`${dir}/added`, ''])),
      ...Object.fromEntries(names.map((name) => [`/usr/local/${name}/${name}`, name])),
    };
    const paths = (name) => [
      `/files/${name}`,
      `/dirs/${name}/file`,
      `/links/${name}`,
      `/usr/local/${name}/${name}`,
    ];
    const task = launch('t', '', { command: ['cat', ...names.flatMap(paths)] });
    const { stdout, stderr } = await (await site()).run(task, { trees });
    expect([stdout, stderr]).toEqual([names.map((name) => name.repeat(4)).join(''), '']);
  });

  test('a mount in a directory of more directories than can be bound leaves them all readable', async () => {
    const dir = Object.fromEntries(['file', ...'abcdefghi'].map((name) => [name, link('.')]));
    const many = Object.fromEntries(Array.from({ length: 210 }, (_, index) => [index, dir]));
    const task = guest('t', 'ls -d /many/*/file | wc -l');
    const trees = { '/many': many, '/many/added/file': '' };
    expect(await linesOf((await site()).run(task, { trees }))).toEqual(['211']);
  });

  test("a mount within a tag's path shows neither the spool nor where the host's links lead", async () => {
    const [software, elsewhere] = [scratchDir(), scratchDir()];
    writeFileSync(join(elsewhere, 'secret'), '');
    mkdirSync(join(software, 'lib'));
    writeFileSync(join(software, 'lib/host.so'), '');
    symlinkSync('lib', join(software, 'lib64'));
    symlinkSync(elsewhere, join(software, 'out'));
    const { run, spoolDir } = await site({
      tags: (spool) => ({ tool: { paths: [software, spool], setup: '' } }),
    });
    const dirs = [`${software}/lib64`, `${software}/out`, spoolDir, `${spoolDir}/tasks`];
    const trees = Object.fromEntries(dirs.map((dir) => [`${dir}/mine`, '']));
    const script = `for dir in ${dirs.join(' ')}; do echo $(ls -A $dir/); done; find /.intertie -name secret -o -name wrapper`;
    expect(await linesOf(run(tagged('t', script), { trees }))).toEqual([
      'host.so mine',
      'mine',
      'mine tasks',
      'mine',
    ]);
  });

  test("a machine's skeleton serves many tasks, until the host's directory changes", async () => {
    const software = scratchDir();
    const { run } = await site(tool([software]));
    const options = { trees: { [`${software}/mine`]: '' } };
    const list = (key) => run(tagged(key, `ls ${software}`), options);
    await list('first');
    expect(skeletons(await list('second'))).toHaveLength(1);
    writeFileSync(join(software, 'installed'), '');
    expect(await linesOf(list('third'))).toEqual(['installed', 'mine']);
    rmSync(software, { recursive: true });
    const last = await list('last');
    expect(last).toMatchObject({ cause: 'setup-failed', detail: `${software} does not exist` });
    expect(skeletons(last)).toHaveLength(2);
  });

  test('a skeleton is built again when a directory changes in which a key must be hidden', async () => {
    const result = await (await site()).run(guest('t', 'true'), { trees: { '/data': '' } });
    const watched = readFileSync(
      join(result.dir.path('layout'), skeletons(result)[0], 'directories'),
      'utf8',
    );
    expect(watched.split('\n')).toEqual(expect.arrayContaining(['/etc', '/etc/ssl/certs']));
  });

  test('ranks on several nodes cannot reach the mount points in /tmp of those that start later', async () => {
    const task = guest('t', 'cat /tmp/a/file; echo shared >/dev/shm/x; ls -A /dev/shm');
    const running = (await site()).run(task, { trees: { '/tmp/a/file': 'a\n' }, spansNodes: true });
    expect(await linesOf(running)).toEqual(['a', 'x']);
    expect(existsSync(join((await running).dir.path('tmp'), 'a'))).toBe(false);
  });
});

describe.runIf(inject('sandboxed') && inject('imageTools'))('in an image', () => {
  const image = (more) => ({ '/': { ...busyboxImage(), ...more } });

  test("a task sees the image's files read-only, and nothing of the host's", async () => {
    const script = `echo $(ls /); echo $(ls /etc); ls /usr /opt 2>/dev/null
      for dir in / /bin /etc /opt /var /dev /tmp /var/tmp /task /dev/shm; do touch $dir/x 2>/dev/null && echo $dir; done`;
    const trees = { ...image({ 'opt/own': '', 'tmp/old': '', 'proc/old': '' }), '/opt/carried': '' };
    expect(await linesOf((await site()).run(guest('t', script), { trees }))).toEqual([
      'bin busybox dev etc opt proc sys task tmp var',
      'group hosts passwd resolv.conf',
      ...['/opt:', 'carried', 'own', '/tmp', '/var/tmp', '/task', '/dev/shm'],
    ]);
  });

  test("the image's accounts stay known beside the task's, and its links cannot read the host's", async () => {
    const trees = image({
      'etc/passwd': link('/share/passwd'),
      'share/passwd': 'root:x:0:0::/root:/bin/sh\npostgres:x:70:70::/:/bin/sh\n',
      'etc/group': link('/etc/ssl/../../etc/services'),
      'etc/resolv.conf': link('../run/missing'),
    });
    const script = 'id -un; id -u postgres; cut -d: -f1 /etc/group; cat /etc/resolv.conf; hostname -i';
    expect(await linesOf((await site()).run(guest('t', script), { trees }))).toEqual([
      'task',
      '70',
      'task',
      '127.0.0.1',
    ]);
  });

  test("with a network, a task has the host's names and name servers", async () => {
    const task = guest('t', 'cat /etc/hosts');
    const { stdout } = await (await site({ network: true })).run(task, {
      trees: image({ 'etc/hosts': 'old' }),
    });
    expect(stdout).toBe(readFileSync('/etc/hosts', 'utf8'));
  });

  test('a link in /tmp does not lead a mount in /var/tmp to the host', async () => {
    const host = scratchDir();
    const trees = { ...image(), '/tmp/way': link(`/oldroot${host}`), '/var/tmp/way': 'mine' };
    expect(await linesOf((await site()).run(guest('t', 'cat /var/tmp/way'), { trees }))).toEqual(['mine']);
    expect(readdirSync(host)).toEqual([]);
  });

  test("a tag's paths follow the image's links, and its programs join the image's PATH", async () => {
    const software = scratchDir();
    writeFileSync(join(software, 'tool'), '#!/bin/sh\necho tool', { mode: 0o755 });
    const { run } = await site(tool([software, '/usr/share/misc'], `export PATH=${software}:$PATH`));
    const trees = image({ usr: link('/real'), 'real/bin/own': '#!/bin/sh\necho own' });
    const task = tagged('t', 'tool; own; ls /real/share', { env: ['A=1', 'PATH=/real/bin:/bin'] });
    expect(await linesOf(run(task, { trees }))).toEqual(['tool', 'own', 'misc']);
  });

  test("each rank runs the command's prefix, under a tag's launcher too", async () => {
    const launcher = '#!/bin/sh\nn=$1; shift; for rank in $(seq 0 $((n - 1))); do PMI_RANK=$rank "$@"; done';
    const more = { commandPrefix: ['env', 'ACTIVE=yes'], env: ['A=1', 'PATH=/bin:/mpi'] };
    for (const tags of [[], ['tool']]) {
      const task = launch('t', 'echo $ACTIVE $INTERTIE_RANK', {
        ...needing({ cpus: 2, ranks: 2, tags }),
        ...more,
      });
      const running = (await site(tool([], '', 'launch'))).run(task, {
        trees: image({ 'mpi/launch': launcher }),
      });
      expect((await linesOf(running)).sort()).toEqual(['yes 0', 'yes 1']);
    }
  });

  test('a guest has no privileges, no descriptor of the sandbox and no user namespace', async () => {
    const script =
      'grep -E "^(CapEff|NoNewPrivs|Seccomp):" /proc/1/status; ! unshare -U true 2>/dev/null; ls /proc/self/fd | grep -cx [4-9] || :';
    expect(await linesOf((await site()).run(guest('t', script), { trees: image() }))).toEqual([
      ...['CapEff:\t0000000000000000', 'NoNewPrivs:\t1', 'Seccomp:\t2'],
      '0',
    ]);
  });

  test.each(['runner', 'batch-system'])(
    'with no shell, each ending has its usual cause under a %s',
    async (supervisor) => {
      const { run } = await siteWith('bubblewrap', supervisor);
      const inShell = (script) => ['/busybox', 'sh', '-c', script];
      const commands = [
        ['sh'],
        ['/etc/passwd'],
        inShell('exit 3'),
        inShell('kill $$'),
        inShell('(/busybox sleep 0.2; echo late) &'),
      ];
      const endings = [];
      for (const [index, command] of commands.entries()) {
        const { cause, stdout } = await run(launch(`t${index}`, '', { command }), {
          trees: { '/': bareImage() },
        });
        endings.push(`${cause} ${stdout}`.trim());
      }
      expect(endings).toEqual([
        'command-not-found',
        'not-executable',
        'exit-code',
        'signal',
        'completed late',
      ]);
    },
  );

  test('with no shell, a background process that is cut short is named with its file', async () => {
    const command = ['/busybox', 'sh', '-c', 'exec >out; /busybox sleep 600 & exit 1'];
    const { stderr } = await (await site()).run(launch('t', '', { command }), {
      trees: { '/': bareImage() },
    });
    expect(stderr).toBe('intertie: ending a background process that is writing out\n');
  });

  test("with GPUs, a program finds the host's driver, whatever the image's LD_LIBRARY_PATH", async () => {
    const dir = scratchDir();
    const sh = (script) => execFileSync('sh', ['-ec', script], { cwd: dir, encoding: 'utf8' });
    sh(`mkdir bin lib other
      echo 'int version(void) { return 42; }' | gcc -xc -shared -fPIC -Wl,-soname,libcuda.so.1 -o lib/libcuda.so.9.9 -
      echo 'int version(void); int main(void) { return version(); }' | gcc -xc - -xnone lib/libcuda.so.9.9 -o uses-cuda
      ln -s libcuda.so.9.9 lib/libcuda.so.1
      cp lib/libcuda.so.9.9 other/libcuda.so.1; printf '\\377' | dd of=other/libcuda.so.1 bs=1 seek=18 conv=notrunc status=none`);
    const cache = ['other', 'lib'].map((name) => `\tlibcuda.so.1 (libc6) => ${dir}/${name}/libcuda.so.1`);
    const programs = {
      ldconfig: `/sbin/ldconfig "$@"; echo '${cache.join('\n')}'`,
      'nvidia-smi': 'echo smi',
    };
    for (const [name, script] of Object.entries(programs))
      writeFileSync(join(dir, 'bin', name), `#!/bin/sh\n${script}`, { mode: 0o755 });
    const libraries = sh('ldd /bin/true').match(/\/\S+/g);
    const trees = image({
      ...Object.fromEntries(libraries.map((path) => [path.slice(1), readFileSync(path)])),
      'bin/uses-cuda': readFileSync(join(dir, 'uses-cuda')),
      '.singularity.d': link(dir),
    });
    const { run } = await site();
    const script = 'nvidia-smi; uses-cuda; echo $? $LD_LIBRARY_PATH';
    const outputWith = async (gpus) => {
      const task = launch(`t${gpus}`, script, { ...needing({ gpus }), env: ['A=1', 'LD_LIBRARY_PATH=/own'] });
      return (await run(task, { trees, env: { PATH: `${dir}/bin:${process.env.PATH}` } })).stdout;
    };
    expect([await outputWith(1), await outputWith(0)]).toEqual([
      'smi\n42 /own:/.singularity.d/libs\n',
      '127 /own\n',
    ]);
    expect(existsSync(join(dir, 'libs'))).toBe(false);
  });
});
