import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startWorker } from '../../../daemon/src/worker/run.ts';
import { runnerPath, scratchDir, silent } from '../../../files/src/testing/scratch.ts';
import { Notifications } from '../batch/notifications.ts';
import { openProcessBackend } from '../local/open.ts';
import { backendOptions, REAL_KEY, startBackend } from '../testing/site.ts';
import { claimSpool } from './spool-owner.ts';

function plant(dir, name) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, name), 'precious');
}

test.each(['tasks', 'signals', 'files', 'sandbox'])(
  "a directory with somebody's %s is refused as a spool, and left as it was",
  async (part) => {
    const dir = scratchDir();
    plant(join(dir, part), 'thesis');
    await expect(claimSpool(dir, 'site a', 'Choose another.')).rejects.toThrow(
      `${part} is not empty, and Intertie would clear it. Choose another.`,
    );
    await expect(startWorker({ dir, sandboxed: false }, silent)).rejects.toThrow('of its own with --dir');
    expect(readdirSync(dir, { recursive: true })).toEqual([part, `${part}/thesis`]);
  },
);

test('a spool is for the first that claims it', async () => {
  const dir = join(scratchDir(), 'new');
  await claimSpool(dir, 'site a', '');
  plant(join(dir, 'tasks'), REAL_KEY);
  await claimSpool(dir, 'site a', '');
  await expect(claimSpool(dir, 'site b', '')).rejects.toThrow('is the spool of "site a"');
  await expect(startWorker({ dir, sandboxed: false }, silent)).rejects.toThrow('is the spool of "site a"');
});

test("in its own spool, a site removes only names like an attempt's", async () => {
  const options = await backendOptions('', 'none');
  const dirs = ['tasks', 'files/spool', 'signals'].map((part) => join(options.spoolDir, part));
  const [tasks, , signals] = dirs;
  for (const dir of dirs) plant(join(dir, 'run-1-2'), 'thesis');
  plant(join(tasks, REAL_KEY), 'stdout');
  plant(signals, REAL_KEY);

  await startBackend({ open: (onUpdate) => openProcessBackend({ ...options, onUpdate }, runnerPath) });
  expect(await (await Notifications.open(options.spoolDir)).take(new Map())).toEqual([REAL_KEY]);
  await expect.poll(() => dirs.map((dir) => readdirSync(dir))).toEqual(Array(3).fill(['run-1-2']));
  expect(existsSync(join(tasks, 'run-1-2/claim'))).toBe(false);
});
