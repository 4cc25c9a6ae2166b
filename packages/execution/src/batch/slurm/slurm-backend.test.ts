import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, inject, test } from 'vitest';
import { SlurmCluster } from '../../../../../scripts/support/slurm-cluster.ts';
import { scratchDir } from '../../../../files/src/testing/scratch.ts';
import { killProcessTree } from '../../local/runner/process-table.ts';
import { AttemptDir } from '../../spool/attempt-dir.ts';
import { backendContract, mountsContract, tracingContract } from '../../testing/backend-contract.ts';
import { batchSystemContract } from '../../testing/batch-system-contract.ts';
import { backendOptions, FOREVER, guest, launch, startBackend } from '../../testing/site.ts';
import { ADA } from '../../testing/traces.ts';
import { KILL_REQUEST } from '../job-scripts.ts';
import { slurmBackend } from './definition.ts';
import { Slurm } from './slurm.ts';

describe.skipIf(!inject('slurm'))('against a real cluster', () => {
  let cluster = null;
  const queue = async (format = '%T') =>
    (await cluster.command('squeue', '-h', `-o${format}`)).split('\n').filter(Boolean);
  beforeAll(async () => {
    cluster = await new SlurmCluster(mkdtempSync(join(tmpdir(), 'intertie-slurm-'))).up('c', [2]);
  });
  afterEach(async () => {
    await cluster.command('scancel', '--me');
    await expect.poll(queue).toEqual([]);
  });
  afterAll(async () => {
    await cluster.down();
    rmSync(cluster.dir, { recursive: true });
  });

  /** `overrides` has shell to run in place of some commands, in which `real` is the real one. */
  async function slurmSite({ toml = '', overrides = {}, patience = '1m' } = {}) {
    const bin = scratchDir();
    const override = (name, script = 'real "$@"') =>
      writeFileSync(join(bin, name), `#!/bin/sh\nreal() { ${cluster.bin}/${name} "$@"; }\n${script}\n`, {
        mode: 0o755,
      });
    for (const name of ['sbatch', 'squeue', 'sinfo', 'scancel']) override(name, overrides[name]);
    for (const name of ['bwrap', 'strace']) if (overrides[name]) override(name, overrides[name]);
    const options = await backendOptions(
      `[slurm]\nbin = "${bin}"\npoll = "400ms"\npatience = "${patience}"\n${toml}`,
    );
    const dirOf = (key) => new AttemptDir(join(options.siteDir, 'tasks', key));
    const jobsOf = async (key) =>
      (await cluster.command('squeue', '-h', '-tall', '-o%j'))
        .split('\n')
        .filter((name) => name.endsWith(`${options.self.slice(-8)}:${key}`));
    return {
      dirOf,
      jobsOf,
      blobStores: options.blobStores,
      resultsOf: (key) => options.blobStores.results(options.self, key),
      setPatience: (ms) => Object.assign(options.config.slurm, { patience: ms }),
      open: (onUpdate) => slurmBackend.open({ ...options, onUpdate }),
      untilRunning: (key) => expect.poll(() => dirOf(key).read('ready')).not.toBe(''),
      leftovers: () => readdirSync(join(options.siteDir, 'tasks')),
    };
  }
  const direct = (...options) => cluster.command('sbatch', '-o/dev/null', ...options, `--wrap=${FOREVER}`);

  batchSystemContract('Slurm', () => {
    const slurmIn = (bin, self) => new Slurm({ slurm: { bin, options: [] } }, self);
    const unreachable = () => {
      // The real commands would try for many seconds before they said this.
      const bin = scratchDir();
      const script = '#!/bin/sh\necho "Unable to contact slurm controller (connect failure)" >&2; exit 1\n';
      for (const name of ['sbatch', 'squeue', 'scancel'])
        writeFileSync(join(bin, name), script, { mode: 0o755 });
      return slurmIn(bin, 'unreachable');
    };
    return { connect: (self) => slurmIn(cluster.bin, self), unreachable };
  });

  backendContract('Slurm', () => slurmSite());
  mountsContract('Slurm', () => slurmSite());
  tracingContract('Slurm', () => slurmSite());

  test('a job names its owner, and goes where the site maps them', async () => {
    const { backend, expectEvents } = await startBackend(
      await slurmSite({ toml: 'account = "us"\nguests = { partition = "short", account = "them" }' }),
    );
    const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] };
    backend.reserve({ ...guest('g', FOREVER), needs, owner: 'bob', timeLimitMs: 600_000 }, 0);
    backend.submit(launch('t', FOREVER, { needs, timeLimitMs: 90_000 }));
    await expectEvents('g', 'placed');
    await expectEvents('t', 'placed', 'started');
    const jobs = (await queue('%j %P %a %l')).map((job) => job.replace(/:\w+:/, ' '));
    expect(jobs.sort()).toEqual(['ada@a t main us 2:00', 'bob@b g short them 10:00']);
  });

  test("gaps count others' jobs, and last only until the start that is planned for one", async () => {
    const { backend, expectEvents } = await startBackend(await slurmSite());
    await direct('-c1', '-t30');
    await expect.poll(() => backend.capacity().forGuests.gaps).toMatchObject([{ cpus: 1, forMs: undefined }]);
    await direct('-c2', '-t30');
    await expect.poll(() => Math.round(backend.capacity().forGuests.gaps[0]?.forMs / 600_000)).toBe(3);
    const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] };
    for (const [key, timeLimitMs] of Object.entries({ long: 3_600_000, endless: undefined, short: 600_000 }))
      backend.reserve({ ...guest(key, 'true'), needs, timeLimitMs }, 0);
    for (const key of ['long', 'endless']) await expectEvents(key, 'dropped');
    await expectEvents('short', 'placed');
  });

  test('a guest that Slurm does not start is handed back, and its job cancelled', async () => {
    const site = await slurmSite({ overrides: { sbatch: 'real --hold "$@"' }, patience: '1s' });
    const { backend, expectEvents } = await startBackend(site);
    backend.reserve(guest('g', 'true'), 0);
    await expectEvents('g', 'dropped');
    await expect.poll(queue).toEqual([]);
  });

  test('a task that starts just as it is withdrawn is reported as started, and one that is withdrawn first never runs', async () => {
    // With no scancel, only the claim stands between the job and its task.
    const site = await slurmSite({ overrides: { sbatch: 'real --hold "$@"', scancel: ':' } });
    const { backend, expectEvents } = await startBackend(site);
    const release = async () => {
      await expect.poll(queue).toEqual(['PENDING']);
      return async () => cluster.command('scontrol', 'release', ...(await queue('%i')));
    };
    backend.submit(launch('late', FOREVER));
    const releaseLate = await release();
    backend.withdraw('late');
    await releaseLate();
    await expect.poll(queue).toEqual([]);
    await expectEvents('late', 'placed', 'dropped');

    backend.submit(launch('early', 'true'));
    await (await release())();
    // Without yielding, so that the back end cannot have heard of the start.
    for (const endMs = Date.now() + 60_000; !site.dirOf('early').has('claim') && Date.now() < endMs; )
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    backend.withdraw('early');
    await expectEvents('early', 'placed', 'started', 'completed');
  });

  test.each([
    [
      'times out although the job is queued',
      'real "$@" >/dev/null; echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1',
    ],
    ['is killed after queueing the job', 'real "$@" >/dev/null; kill -9 $$'],
    ['prints nothing that can be read', 'real "$@" >/dev/null; echo Thank you'],
    [
      'finds the queue full at first',
      'mkdir "$0.tried" 2>/dev/null && echo QOSMaxSubmitJobPerUserLimit >&2 && exit 1; real "$@"',
    ],
  ])('when sbatch %s, the task is submitted once', async (_, sbatch) => {
    const site = await slurmSite({ overrides: { sbatch } });
    const { backend, expectEvents } = await startBackend(site);
    backend.submit(launch('t', FOREVER));
    await expectEvents('t', 'placed', 'started');
    backend.stop('t');
    await expectEvents('t', 'placed', 'started', 'cancelled');
    expect(await site.jobsOf('t')).toHaveLength(1);
  });

  test('a job that is never listed fails as a fault of the site, which the core counts', async () => {
    const site = await slurmSite({ overrides: { sbatch: 'real --hold "$@"', squeue: ':' }, patience: '1s' });
    const { backend, expectEvents } = await startBackend(site);
    backend.submit(launch('t', 'true'));
    await expectEvents('t', 'placed', 'setup-failed');
    expect(await site.jobsOf('t')).toHaveLength(1);
    await expect.poll(queue).toEqual([]);
  });

  test('a job that Slurm has purged is settled from our own record, or else has vanished', async () => {
    const hidden = join(scratchDir(), 'hidden');
    const site = await slurmSite({ overrides: { squeue: `[ -e ${hidden} ] || real "$@"` } });
    const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] };
    const live = [launch('ends', 'exit 3', { needs }), launch('killed', FOREVER, { needs })];
    const before = await startBackend(site);
    for (const task of live) before.backend.submit(task);
    await site.untilRunning('killed');
    await before.expectEvents('ends', 'placed', 'started', 'exit-code');
    before.close();
    // Not the wrapper's process group alone: the task has one of its own, and would live on.
    await killProcessTree(site.dirOf('killed').claim().pid);
    writeFileSync(hidden, '');
    site.setPatience(1000);
    const { expectEvents } = await startBackend(site, live);
    await expectEvents('ends', 'started', 'exit-code');
    await expectEvents('killed', 'started', 'vanished');
  });

  test('a restart finds a job whose id was never learned, and drops one that was never sent', async () => {
    const site = await slurmSite({ overrides: { sbatch: 'real --hold "$@" >/dev/null' } });
    const live = [launch('sent', 'true'), launch('unsent', 'true')];
    const before = await startBackend(site);
    before.backend.submit(live[0]);
    await expect.poll(queue).toEqual(['PENDING']);
    before.close();
    mkdirSync(site.dirOf('unsent').root);
    writeFileSync(site.dirOf('unsent').path('submitted'), '');
    site.setPatience(1000);
    const { expectEvents } = await startBackend(site, live);
    await expectEvents('unsent', 'placed', 'dropped');
    await cluster.command('scontrol', 'release', ...(await queue('%i')));
    await expectEvents('sent', 'placed', 'started', 'completed');
    expect([await site.jobsOf('sent'), await site.jobsOf('unsent')].map(({ length }) => length)).toEqual([
      1, 0,
    ]);
  });

  test.each([
    ['refuses', 'options = ["--constraint=none"]', {}, /Slurm refused it: .*Invalid feature/],
    [
      'would never start',
      'partition = "short"',
      { timeLimitMs: 3_600_000 },
      /less than 60 min.*Lower --time/,
    ],
  ])('a job that Slurm %s fails with the reason', async (_, toml, more, detail) => {
    const { backend, changes, expectEvents } = await startBackend(await slurmSite({ toml }));
    backend.submit(launch('t', 'true', more));
    await expectEvents('t', 'placed', 'setup-failed');
    expect(changes.at(-1).outcome.detail).toMatch(detail);
  });

  test("a job that the site's administrator cancels is the site's doing, and the task's own signal is not", async () => {
    const site = await slurmSite();
    const { backend, expectEvents } = await startBackend(site);
    backend.submit(launch('t', `trap 'sleep 0.3; echo saved; exit 0' TERM; echo up; ${FOREVER}; sleep 2`));
    await expect.poll(() => site.dirOf('t').read('stdout')).toBe('up\n');
    await cluster.command('scancel', '--me');
    await expectEvents('t', 'placed', 'started', 'vanished');
    expect(site.dirOf('t').read('stdout')).toBe('up\nsaved\n');
    backend.submit(launch('unaware', `echo up; ${FOREVER} & wait`));
    await expect.poll(() => site.dirOf('unaware').read('stdout')).toBe('up\n');
    await cluster.command('scancel', '--me');
    await expectEvents('unaware', 'placed', 'started', 'vanished');
    backend.submit(launch('crash', 'kill -SEGV $$'));
    await expectEvents('crash', 'placed', 'started', 'signal');
  });

  test.runIf(inject('sandboxed'))('on a node whose bubblewrap does not work, a task never runs', async () => {
    const site = await slurmSite({ overrides: { bwrap: 'echo no namespaces here >&2; exit 1' } });
    const { backend, changes, expectEvents } = await startBackend(site);
    backend.submit(launch('t', 'true'));
    await expectEvents('t', 'placed', 'started', 'setup-failed');
    expect(changes.at(-1).outcome.detail).toBe('no namespaces here');
  });

  test.runIf(inject('sandboxed'))('a node that cannot trace fails a copy before it starts', async () => {
    const site = await slurmSite({ overrides: { strace: 'echo no ptrace here >&2; exit 1' } });
    const { backend, changes, expectEvents } = await startBackend(site);
    backend.submit(launch('t', 'true', { traced: ADA }));
    await expectEvents('t', 'placed', 'started', 'setup-failed');
    expect(changes.at(-1).outcome.detail).toBe('no ptrace here');
  });

  test('a task that is to be killed gets no SIGTERM, and leaves no process', async () => {
    const site = await slurmSite();
    const { backend, expectEvents } = await startBackend(site);
    backend.submit(launch('t', 'trap "echo term" TERM; echo up; while :; do sleep 0.1; done'));
    await expect.poll(() => site.dirOf('t').read('stdout')).toBe('up\n');
    await cluster.command('scancel', '--full', `--signal=${KILL_REQUEST}`, ...(await queue('%i')));
    await expectEvents('t', 'placed', 'started', 'signal');
    expect([site.dirOf('t').read('stdout'), site.dirOf('t').has('over')]).toEqual(['up\n', true]);
  });

  test('a partition that Slurm lacks stops the start, and the message names those that it has', async () => {
    await expect((await slurmSite({ toml: 'guests.partition = "nope"' })).open()).rejects.toThrow(
      /no partition called nope.*main, short/,
    );
  });
});
