import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, inject, test } from 'vitest';
import { intertie, processesWith, scratch } from './support/command.ts';
import { Grids, queueOf } from './support/grids.ts';
import { MPI_TAG, runMpiExample } from './support/mpi.ts';
import { expectOrdinaryDirectory, MANY_FILES } from './support/task-directory.ts';

describe.skipIf(!inject('slurm') || !inject('sandboxed'))('two Slurm clusters and a pool', () => {
  const net = new Grids();
  let software = '';
  beforeAll(() => {
    software = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    writeFileSync(join(software, 'digest'), '#!/bin/sh\ncat "$@" | sha256sum\n', { mode: 0o755 });
    return net.up(`${MPI_TAG}[tags.digest]\npaths = ["${software}"]\nsetup = "PATH=${software}:$PATH"\n`);
  });
  afterEach(async () => {
    for (const cluster of [net.one, net.two]) await cluster.command('scancel', '--name=direct');
  });
  afterAll(async () => {
    await net.down();
    rmSync(software, { recursive: true });
  });

  async function fill(cluster, jobs) {
    await cluster.command('sbatch', '-Jdirect', '-o/dev/null', `--array=1-${jobs}`, '--wrap=sleep 600');
    await expect
      .poll(async () => (await queueOf(cluster, '%j %T')).filter((job) => job === 'direct RUNNING').length)
      .toBe(jobs);
  }

  test("a full cluster takes no guests, and its gateway's waiting tasks move out", async () => {
    await Promise.all([fill(net.one, 4), fill(net.two, 6)]);
    for (const [site, full] of [
      [net.a, 'b'],
      [net.c, 'a'],
    ])
      await expect
        .poll(async () => (await site.client.peers()).find(({ name }) => name === full).idleCpus)
        .toBe(0);
    const guest = await net.c.client.submit({ command: ['true'], sites: ['a'] });

    const id = await net.submit('--array 1-4 --sites a,b', 'true');
    await expect
      .poll(async () => (await queueOf(net.one)).filter((name) => name.startsWith('admin@a:')).length)
      .toBe(4);
    await net.two.command('scancel', '--name=direct');
    expect(await net.ended(id)).toMatchObject(Array(4).fill({ state: 'succeeded', site: 'b', attempts: 1 }));
    await expect.poll(() => queueOf(net.one)).toEqual(Array(4).fill('direct'));
    expect(net.one.completions().filter(({ name }) => name.includes('@c'))).toEqual([]);
    expect((await net.c.client.job(guest.id)).state).toBe('waiting');

    await net.one.command('scancel', '--name=direct');
    await expect.poll(async () => (await net.c.client.job(guest.id)).sites).toEqual({ a: 1 });
  });

  test("a cluster's nodes report their CPU and C library as a pool's workers do", async () => {
    await net.ended(await net.submit('--sites b', 'true'));
    const abisOf = async (site) =>
      (await net.a.client.peers())
        .find(({ name }) => name === site)
        .nodeClasses.map(({ cpuLevel, libc }) => ({ cpuLevel, libc }));
    const [ofWorker] = await abisOf('c');
    expect(ofWorker.libc).toMatch(/^\w+-\d/);
    await expect.poll(() => abisOf('b')).toContainEqual(ofWorker);
  });

  test('a guest on Slurm can neither submit a job nor read the spool', async () => {
    const neighbour = await net.submit(
      '--sites b --needs gate',
      `echo private > note; echo up; ${net.gate('spied')}`,
    );
    await expect.poll(() => net.log(neighbour, 0)).toBe('up\n');
    const tasksDir = join(net.b.dir, 'tasks');
    const note = readdirSync(tasksDir)
      .map((name) => join(tasksDir, name, 'work/note'))
      .find(existsSync);
    // It is given the cluster's configuration, with the only account that it can see.
    const cwd = scratch({
      'slurm.conf': readFileSync(join(net.two.dir, 'slurm.conf'), 'utf8').replace(/User=.*/g, 'User=task'),
    });
    const script = `env | grep SLURM; cat ${note} ../*/work/note /proc/*/cwd/note; ls ${net.b.dir}
      SLURM_CONF=$PWD/slurm.conf sbatch -Jescaped --wrap=true || echo refused`;
    const { stdout, stderr } = await net.run(
      ['run', '--sites', 'b', '--in', 'slurm.conf', '--', 'sh', '-c', script],
      cwd,
    );
    expect([readFileSync(note, 'utf8'), stdout]).toEqual(['private\n', 'refused\n']);
    expect(stderr).toMatch(/munge/i);
    expect(await net.two.command('squeue', '-h', '-tall', '-nescaped')).toBe('');
    net.open('spied');
    await net.ended(neighbour);
  });

  test.each(['a', 'b', 'c'])('a conversation with a task at %s goes both ways', async (site) => {
    const script = 'while read -r line; do echo "$INTERTIE_SITE heard $line"; done';
    const { child, output, done } = net.start(
      ['run', '--sites', site, '--', 'sh', '-c', script],
      undefined,
      null,
    );
    child.stdin.write('one\n');
    await expect.poll(() => output.stdout).toBe(`${site} heard one\n`);
    child.stdin.end('two\n');
    expect(await done).toMatchObject({ code: 0, stdout: `${site} heard one\n${site} heard two\n` });
  });

  test.each(['a', 'c'])("a task's directory at %s is as at home", (site) =>
    expectOrdinaryDirectory(net, site, MANY_FILES),
  );

  test.each(['b', 'c'])("a sample sheet's cells reach a task at %s as text", async (site) => {
    const cwd = scratch({ 's.csv': `id\n"it's $(id)\n{index}"\n` });
    const words = ['--table', 's.csv', '--env', 'V={id}', '--', 'sh', '-c', 'echo {id} "$V"'];
    expect(await net.ok(['run', '--sites', site, ...words], cwd)).toBe(
      `it's $(id)\n{index} it's $(id)\n{index}\n`,
    );
  });

  test("a guest that fails at once gets its second try on the cluster's other node", async () => {
    const id = await net.submit('--sites b', 'exit 42');
    expect(await net.ended(id)).toMatchObject([{ state: 'failed', cause: 'exit-code', attempts: 2 }]);
    const nodes = () =>
      readFileSync(join(net.two.dir, 'log/completions'), 'utf8').match(
        /(?<= NodeList=)\w+(?=.* ExitCode=42:)/g,
      );
    await expect.poll(() => nodes()?.sort()).toEqual(['n1', 'n2']);
  });

  test('ranks span nodes where the site consents, and end together', async () => {
    const script = `touch $INTERTIE_RANK; [ $INTERTIE_RANK = 4 ] || exec sleep 600
      until [ -e 0 ] && [ -e 1 ] && [ -e 2 ] && [ -e 3 ]; do sleep 0.1; done; echo $INTERTIE_RANKS $INTERTIE_HOSTS; echo mine >&2; exit 9`;
    const ran = await net.run(['run', '--tasks', '5', '--', 'sh', '-c', script]);
    expect(ran).toMatchObject({ code: 9, stdout: '5 127.0.0.1,127.0.0.1\n' });
    expect(ran.stderr).toMatch(/^mine$/m);
    expect(ran.stderr).not.toMatch(/srun|slurmstepd/);
    await expect.poll(() => queueOf(net.two)).toEqual([]);
    expect((await net.run(['submit', '--tasks', '7', '--', 'true'])).stderr).toMatch(
      /No known site.*lower --tasks/,
    );
  });

  test.each(['time-limit', 'cancelled'])('ranks that span nodes all get their grace: %s', async (cause) => {
    const save = 'sleep 0.$((2 * INTERTIE_RANK)); touch saved-$INTERTIE_RANK; exit 1';
    const options = `--sites b --tasks 5 ${cause === 'time-limit' ? '--time 5s' : ''}`;
    const id = await net.submit(options, `trap '${save}' TERM; echo; sleep 600 & wait`);
    if (cause === 'cancelled') {
      await expect.poll(() => net.log(id, 0)).toBe('\n'.repeat(5));
      await net.a.client.cancel(id);
    }
    expect(await net.ended(id)).toMatchObject([{ cause }]);
    const dir = scratch();
    await net.ok(['fetch', id, '--failed'], dir);
    expect(readdirSync(dir).filter((name) => name.startsWith('saved-'))).toHaveLength(5);
  });

  test.skipIf(!inject('mpi'))('an MPI program runs under Slurm on one node', async () => {
    expect(await net.ended(await runMpiExample(net, 'a', 3))).toMatchObject([{ state: 'succeeded' }]);
  });

  test.skipIf(!inject('mpi')).each([false, true])(
    "a guest's MPI ranks reach each other on two nodes, carried: %s",
    async (isCarried) => {
      const id = await runMpiExample(net, 'b', 5, { isCarried });
      // Over TCP, MPICH 4.0 may never return from MPI_Finalize, with or without us.
      await net.a.client.cancel(id);
      await expect.poll(() => queueOf(net.two)).toEqual([]);
    },
  );

  test.each(['a', 'c'])('the doctor finds nothing broken at %s', async (site) => {
    const { code, stdout } = await intertie(['doctor', '--json', '--dir', net[site].dir]);
    const doubts = JSON.parse(stdout).filter(({ verdict }) => verdict !== 'ok');
    // These clusters have no cgroups.
    expect([code, doubts.map(({ check }) => check)], stdout).toEqual([
      0,
      site === 'a' ? ['memory limit', 'addresses'] : ['addresses'],
    ]);
  });

  test('an sbatch array spreads over all three, and outlives killed gateways, a killed worker and a restarted controller', async () => {
    const indices = Array.from({ length: 300 }, (_, at) => at + 1);
    const cwd = scratch({
      ...Object.fromEntries(indices.map((index) => [`samples/${index}.txt`, `sample ${index}\n`])),
      'reference.txt': 'shared\n',
      'sweep.sbatch': `#!/bin/bash
#SBATCH --array=1-300 --time=10
#INTERTIE --needs digest,gate --in reference.txt --in samples/{index}.txt --out results/{index}.txt
${net.gate('third-$(( (SLURM_ARRAY_TASK_ID - 1) / 100 ))')}
sleep 0.5
digest reference.txt samples/$SLURM_ARRAY_TASK_ID.txt > results/$SLURM_ARRAY_TASK_ID.txt
`,
    });
    const id = (await net.ok(['submit', 'sweep.sbatch'], cwd)).trim();
    const succeeded = (count) =>
      expect
        .poll(async () => (await net.a.client.job(id)).counts.succeeded, { timeout: 120_000 })
        .toBeGreaterThanOrEqual(count);
    const crash = async (site) => {
      await site.stop('SIGKILL');
      await net.restart(site);
    };

    net.open('third-0');
    await succeeded(20);
    await crash(net.a);
    await succeeded(50);
    await Promise.all([crash(net.b), crash(net.c)]);
    await succeeded(80);
    await expect.poll(() => processesWith(join(net.machinesDir, 'w1/tasks'))).not.toEqual([]);
    net.workers[0].child.kill('SIGKILL');
    await Promise.all([net.one.stopController(), net.two.stopController()]);
    net.open('third-1');
    await expect
      .poll(async () => (await net.a.client.site()).backend.problem)
      .toMatch('Slurm does not answer');
    await Promise.all([net.one.startController(), net.two.startController()]);
    net.open('third-2');
    await succeeded(300);

    await net.ok(['fetch', id], cwd);
    const digestOf = (index) =>
      `${createHash('sha256').update(`shared\nsample ${index}\n`).digest('hex')}  -\n`;
    expect(indices.map((index) => readFileSync(join(cwd, `results/${index}.txt`), 'utf8'))).toEqual(
      indices.map(digestOf),
    );
    expect(Object.keys((await net.a.client.job(id)).sites)).toEqual(['a', 'b', 'c']);
    const repeated = (await net.tasks(id)).filter(({ attempts }) => attempts > 1);
    for (const { index } of repeated)
      expect((await net.a.client.explain(id, index)).placements[0]).toMatchObject({
        site: 'c',
        cause: 'evicted',
      });

    for (const cluster of [net.one, net.two]) {
      await expect.poll(() => queueOf(cluster)).toEqual([]);
      const names = cluster
        .completions()
        .flatMap(({ name }) => (name === 'direct' || name.startsWith('intertie-probe-') ? [] : name));
      expect(names).toHaveLength(new Set(names).size);
    }
    for (const dir of [net.a.dir, net.b.dir, ...['w2', 'w3'].map((name) => join(net.machinesDir, name))])
      await expect.poll(() => readdirSync(join(dir, 'tasks'))).toEqual([]);
    expect(
      [net.root, net.machinesDir]
        .flatMap((dir) => processesWith(dir))
        .filter((pid) => processesWith('/tasks/').includes(pid)),
    ).toEqual([]);
  }, 300_000);
});
