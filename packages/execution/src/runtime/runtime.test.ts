// The contract of every runtime, under each supervisor. It runs real wrappers, with no back end around them.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { link } from '../testing/mounts.ts';
import { needing, siteWith } from '../testing/runtime-site.ts';
import { guest, launch } from '../testing/site.ts';
import { RUNTIMES } from './runtimes.ts';

const CASES = Object.keys(RUNTIMES)
  .filter((name) => name === 'none' || inject('sandboxed'))
  .flatMap((name) => ['runner', 'batch-system'].map((supervisor) => [name, supervisor]));

describe.each(CASES)('the runtime %s under a %s', (name, supervisor) => {
  const site = (options) => siteWith(name, supervisor, options);
  const isolates = name !== 'none';

  test('says that it works on this machine, and whether it isolates tasks', async () => {
    expect((await site()).runtime.isolates).toBe(isolates);
    expect(await RUNTIMES[name].problem()).toBeUndefined();
  });

  test("starts a task in the attempt's working directory, under the name that it gives for it", async () => {
    const { run, runtime } = await site();
    const { dir, stdout, stderr, exitCode } = await run(
      guest('t', 'pwd; echo made >out; echo oops >&2; exit 3'),
    );
    expect([stdout, stderr, exitCode]).toEqual([`${runtime.workDirOf(dir)}\n`, 'oops\n', 3]);
    expect(readFileSync(join(dir.path('work'), 'out'), 'utf8')).toBe('made\n');
  });

  test('gives a task a home and a temporary directory of its own, on the disk that its limit counts', async () => {
    const { dir } = await (await site()).run(guest('t', 'echo 1 >"$HOME/a"; echo 2 >"$TMPDIR/b"'));
    expect(['a', 'b'].map((file) => readFileSync(join(dir.path('tmp'), file), 'utf8'))).toEqual([
      '1\n',
      '2\n',
    ]);
  });

  test("shows a tag's paths, and runs its set-up before the user's variables are set", async () => {
    const software = scratchDir();
    writeFileSync(join(software, 'tool'), 'here');
    const tags = () => ({ tool: { paths: [software], setup: 'export A=site B=site' } });
    const task = launch('t', `cat ${software}/tool; echo " $A $B"`, needing({ tags: ['tool'] }));
    expect((await (await site({ tags })).run(task)).stdout).toBe('here 1 site\n');
  });

  test('lets a task handle SIGTERM', async () => {
    const script = 'trap "echo handled" TERM; kill $$';
    expect((await (await site()).run(guest('t', script))).stdout).toBe('handled\n');
  });

  test('tells a task of as many GPUs as it was given, whoever chose them', async () => {
    const { run } = await site();
    const taskWith = (key, gpus) => launch(key, 'echo "[$CUDA_VISIBLE_DEVICES]"', needing({ gpus }));
    const env = { JOB_GPUS: '2,5', CUDA_VISIBLE_DEVICES: '2,5' };
    const runs = [
      await run(taskWith('numbered', 2), { gpus: [2, 5] }),
      await run(taskWith('listed', 2), { gpus: { listedBy: '$JOB_GPUS' }, env }),
      await run(taskWith('none', 0), { env }),
    ];
    const two = isolates ? '[0,1]\n' : '[2,5]\n';
    expect(runs.map(({ stdout }) => stdout)).toEqual([two, two, '[]\n']);
  });

  test.runIf(!isolates)('never starts a task without its mounts', async () => {
    await expect((await site()).run(guest('t', 'true'), { trees: { '/data': '' } })).rejects.toThrow(
      'no sandbox',
    );
  });

  describe.runIf(isolates)('which isolates tasks', () => {
    test("hides the spool, even within a tag's path, and shows that path read-only", async () => {
      const tags = (spoolDir) => ({ all: { paths: [join(spoolDir, '..')], setup: '' } });
      const { run, spoolDir } = await site({ tags });
      const script = `ls -A ${spoolDir} && echo empty; touch ${spoolDir}/../x || echo refused`;
      expect((await run(launch('tagged', script, needing({ tags: ['all'] })))).stdout).toBe(
        'empty\nrefused\n',
      );
      expect((await run(guest('plain', `ls ${spoolDir} || echo absent`))).stdout).toBe('absent\n');
    });

    test('shows mounted files, directories and links read-only at their paths', async () => {
      const trees = {
        '/home/ada/env': { 'bin/tool': '#!/bin/sh\necho tool' },
        '/home/ada/env/lib/data': 'nested\n',
        '/tmp/deep/genome': 'genome\n',
        '/scratch': link('/tmp/deep'),
      };
      const script = `/home/ada/env/bin/tool; cat /home/ada/env/lib/data /scratch/genome
        for path in /scratch/genome /home/ada/env/bin/x /home/x /tmp/x; do touch $path && echo $path; done`;
      const { stdout } = await (await site()).run(guest('t', script), { trees });
      expect(stdout).toBe('tool\nnested\ngenome\n/tmp/x\n');
    });

    test('lets a task change nothing of the system, and gives it no privileges', async () => {
      const script =
        'for path in /usr/x /x /dev/x /etc/x; do touch $path && echo $path; done; grep CapEff /proc/self/status';
      expect((await (await site()).run(guest('t', script))).stdout).toBe('CapEff:\t0000000000000000\n');
    });

    test('shows none of the files in /etc that hold secrets or describe the site', async () => {
      const hidden = 'shadow ssh ssl/private munge slurm apt fstab machine-id environment maven/settings.xml';
      const script = `cd /etc; ls -d ${hidden} os-release`;
      expect((await (await site()).run(guest('t', script))).stdout).toBe('os-release\n');
    });

    test.each([
      [false, 'refused'],
      [true, 'reached'],
    ])("with network = %s, a task's connection to this machine is %s", async (network, printed) => {
      const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
      onTestFinished(() => void server.close());
      await once(server, 'listening');
      const script = `bash -c ': </dev/tcp/127.0.0.1/${server.address().port}' && echo reached || echo refused`;
      expect((await (await site({ network })).run(guest('t', script))).stdout).toBe(`${printed}\n`);
    });

    test("lets no guest make a user namespace, and leaves the site's own users free to", async () => {
      const script =
        'unshare -U true && echo unshare; seq 200000 | sort --parallel=2 >/dev/null && echo threads';
      const { run } = await site();
      expect((await run(guest('guest', script))).stdout).toBe('threads\n');
      expect((await run(launch('own', script))).stdout).toBe('unshare\nthreads\n');
    });

    test('lets no task forge how it ended', async () => {
      const script = 'echo "0 1.00" > ../exit; echo "0 1.00" > exit; echo >&3; kill -9 1; exit 4';
      expect(await (await site()).run(guest('t', script))).toMatchObject({ cause: 'exit-code', exitCode: 4 });
    });
  });
});

test('bubblewrap says when it is not installed', async () => {
  vi.stubEnv('PATH', '/nonexistent');
  // Vitest restores variables only before the next test, and so after the next file has been loaded.
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await RUNTIMES.bubblewrap.problem()).toBe('bubblewrap is not installed');
});
