import { mkdirSync, readdirSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { runnerPath, scratchDir } from '../../../files/src/testing/scratch.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { backendContract, mountsContract, tracingContract } from '../testing/backend-contract.ts';
import { backendOptions, FOREVER, launch, startBackend } from '../testing/site.ts';
import { openProcessBackend } from './open.ts';
import { powerOff } from './power-off.ts';

function siteWith(isolation) {
  return async () => {
    const options = await backendOptions('resources.cpus = 2', isolation);
    const tasksDir = join(options.siteDir, 'tasks');
    onTestFinished(() => powerOff(options.siteDir));
    return {
      open: (onUpdate) => openProcessBackend({ ...options, onUpdate }, runnerPath),
      untilRunning: (key) =>
        expect.poll(() => new AttemptDir(join(tasksDir, key)).read('ready')).not.toBe(''),
      dirOf: (key) => new AttemptDir(join(tasksDir, key)),
      blobStores: options.blobStores,
      resultsOf: (key) => options.blobStores.results(options.self, key),
      leftovers: () => readdirSync(tasksDir),
    };
  };
}

backendContract('process', siteWith('none'));

describe.skipIf(!inject('sandboxed'))('under bubblewrap', () =>
  backendContract('process', siteWith('bubblewrap')),
);

mountsContract('process', siteWith('bubblewrap'));
tracingContract('process', siteWith('bubblewrap'));

test.runIf(inject('sandboxed') && inject('tracing')).each(['strace', 'nsenter'])(
  'a machine whose %s fails knows that it cannot trace',
  async (program) => {
    const lacksTracer = async () => {
      const site = await (await siteWith('bubblewrap')()).open(() => undefined);
      site.close();
      return site.lacksTracer;
    };
    expect(await lacksTracer()).toBe(false);
    const bin = scratchDir();
    writeFileSync(join(bin, program), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
    expect(await lacksTracer()).toBe(true);
  },
);

test("where bubblewrap is missing, no user's task starts, however it got to the back end", async () => {
  vi.stubEnv('PATH', '/nonexistent');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { backend, changes, expectEvents } = await startBackend(await siteWith('bubblewrap')());
  backend.submit(launch('user', 'true'));
  await expectEvents('user', 'placed', 'started', 'setup-failed');
  expect(changes.at(-1).outcome.detail).toMatch('install bubblewrap');
  backend.submit(launch('admin', 'true', { owner: 'admin' }));
  await expectEvents('admin', 'placed', 'started', 'completed');
});

test.each(['claim', 'exit'])(
  'after a restart, a task whose %s cannot be read counts as running, and is stopped once it can',
  async (part) => {
    const site = await siteWith('none')();
    const task = launch('t', FOREVER);
    const before = await startBackend(site);
    before.backend.submit(task);
    await site.untilRunning('t');
    before.close();
    const path = site.dirOf('t').path(part);
    if (part === 'claim') renameSync(path, `${path}.kept`);
    mkdirSync(path);

    const { backend, eventsOf, expectEvents } = await startBackend(site, [task]);
    backend.stop('t');
    expect(eventsOf('t')).toEqual(['started']);
    rmdirSync(path);
    if (part === 'claim') renameSync(`${path}.kept`, path);
    await expectEvents('t', 'started', 'cancelled');
  },
);
