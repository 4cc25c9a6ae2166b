import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runnerPath, scratchDir } from '../../../files/src/testing/scratch.ts';
import { openProcessBackend } from '../local/open.ts';
import { wrapperScript } from '../scripts/wrapper.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { BOOT_ID_PATH, discardIfRebooted, LAST_BOOT_FILE } from '../spool/reboot.ts';
import { backendOptions, launch, REAL_KEY, startBackend } from '../testing/site.ts';
import { endingOf } from './ending.ts';

/** Runs a wrapper with this in place of `sync`, and returns what happened in order. */
function runWrapper(atMostOnce, sync) {
  const root = scratchDir();
  const dir = new AttemptDir(join(root, 'attempt'));
  mkdirSync(dir.root);
  const note = `note() { echo "$*" >>${root}/steps; }`;
  const run = `run() { echo >${dir.path('ready')}; note run; }`;
  const script = `${note}; ${run}; sync() { ${sync}; }\n${wrapperScript(dir, 'run', { atMostOnce })}`;
  writeFileSync(join(root, 'steps'), '');
  spawnSync('sh', ['-c', script]);
  return [
    readFileSync(join(root, 'steps'), 'utf8').replaceAll(root, '.'),
    endingOf({ outputs: [] }, dir).cause,
  ];
}

test('an at-most-once task starts only once its claim is synced, and no other task pays for a sync', () => {
  const sync = 'command sync "$@" && note sync "$@"';
  expect(runWrapper(true, sync)).toEqual([
    'sync ./attempt/claim ./attempt .\nrun\nsync ./attempt/ready ./attempt\n',
    'completed',
  ]);
  expect(runWrapper(true, 'false')).toEqual(['', 'setup-failed']);
  expect(runWrapper(false, sync)).toEqual(['run\n', 'completed']);
});

test.each(['claim', 'ready', 'stdout'])(
  'a task whose %s was lost in a power cut has vanished: it neither succeeded nor failed to start',
  async (part) => {
    const options = await backendOptions('resources.cpus = 2');
    const site = { open: (onUpdate) => openProcessBackend({ ...options, onUpdate }, runnerPath) };
    const task = launch(REAL_KEY, 'true');
    const before = await startBackend(site);
    before.backend.submit(task);
    await before.expectEvents(REAL_KEY, 'placed', 'started', 'completed');
    before.close();
    writeFileSync(join(options.siteDir, 'tasks', REAL_KEY, part), '');
    writeFileSync(join(options.siteDir, LAST_BOOT_FILE), 'an earlier boot');
    const { expectEvents } = await startBackend(site, [task]);
    await expectEvents(REAL_KEY, 'started', 'vanished');
  },
);

test("after the gateway's machine restarts, only a batch job that began on another machine counts", async () => {
  const spool = scratchDir();
  const boots = ['another machine', 'an earlier boot', readFileSync(BOOT_ID_PATH, 'utf8'), undefined];
  const dirs = boots.map((boot, at) => {
    const dir = new AttemptDir(join(spool, 'tasks', `${REAL_KEY}${at}`));
    mkdirSync(dir.root, { recursive: true });
    const records = boot ? { boot, claim: '1 1.0\n', ready: '\n', exit: '0 2.0\n' } : {};
    for (const [part, text] of Object.entries(records)) writeFileSync(dir.path(part), text);
    return dir;
  });
  writeFileSync(join(spool, LAST_BOOT_FILE), 'an earlier boot');
  await discardIfRebooted(join(spool, 'tasks'));
  expect(
    dirs.map((dir) => (dir.hasStarted() ? endingOf({ outputs: [] }, dir).cause : dir.read('claim'))),
  ).toEqual(['completed', 'vanished', 'vanished', 'forbidden']);
});
