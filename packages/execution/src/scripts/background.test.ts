import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { allProcesses } from '@intertie/common';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { readBackgroundReport } from '../attempt/background-report.ts';
import { endingOf } from '../attempt/ending.ts';
import { killProcessTree } from '../local/runner/process-table.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { REPORT_FILE } from './background.ts';
import { commandScript } from './command.ts';
import { wrapperScript } from './wrapper.ts';

const WAITS = { idleWriters: 1, idleOthers: 0, busy: 60, brief: 5 };

function newAttempt() {
  const dir = new AttemptDir(join(realpathSync(scratchDir()), "it's [a] dir"));
  for (const part of ['work', 'tmp']) mkdirSync(dir.path(part), { recursive: true });
  return dir;
}

/** Runs a script of bash as an unconfined task, and checks that it leaves no process. */
async function run(script, waits = {}) {
  const dir = newAttempt();
  const command = commandScript({
    ...{ workDir: dir.path('work'), tmpDir: dir.path('tmp'), waits: { ...WAITS, ...waits } },
    ...{ scope: { kind: 'unconfined', attemptDir: dir.root }, setup: ['set -euf; IFS=1'] },
    launch: { command: ['bash', '-c', script], env: ['A=1'], needs: { cpus: 1 } },
  });
  writeFileSync(dir.path('command'), command);
  const wrapper = wrapperScript(dir, 'sh command 3>>ready', {});
  const shell = spawn('sh', ['-c', wrapper], { cwd: dir.root, detached: true, stdio: 'ignore' });
  onTestFinished(() => killProcessTree(shell.pid));
  await once(shell, 'exit');
  await expect.poll(() => allProcesses().filter(({ session }) => session === shell.pid)).toEqual([]);
  return {
    dir,
    read: (name) => readFileSync(join(dir.path('work'), name)),
    ending: (...outputs) => endingOf({ outputs }, dir),
  };
}

test('a writer is awaited for as long as it works', async () => {
  const { read, ending } = await run('{ while ((SECONDS < 5)); do :; done; echo whole; } >out &', {
    idleWriters: 2,
  });
  expect([String(read('out')), ending()]).toMatchObject(['whole\n', { cause: 'completed', detail: '' }]);
});

test('a file that a server had open is named, and fails the task only if --out asks for it', async () => {
  const { dir, ending } = await run('mkdir logs; : >input; sleep 600 <input >"logs/a b" &');
  const detail = expect.stringMatching(/^"logs\/a b" may be cut short: "sleep" still ran/);
  expect(ending()).toMatchObject({ cause: 'completed', detail });
  expect(ending('logs')).toMatchObject({ cause: 'output-refused', detail });
  expect(ending('input')).toMatchObject({ cause: 'completed', detail: expect.stringMatching(/^"sleep"/) });
  expect(dir.read('stderr')).toMatch('logs/a b');
});

test('a writer that never stops working fails the task, even if it ignores SIGTERM', async () => {
  const { ending } = await run('trap "" TERM; while :; do :; done >out &', {
    idleWriters: 60,
    busy: 3,
    brief: 0,
  });
  expect(ending()).toMatchObject({ cause: 'output-refused', detail: expect.stringMatching(/^"out"/) });
});

test('work that is cut off fails the task, although it had yet to open its file', async () => {
  const { ending } = await run('while :; do :; done &', { idleWriters: 60, idleOthers: 60, busy: 1 });
  expect(ending()).toMatchObject({ cause: 'output-refused', detail: expect.stringMatching('incomplete') });
});

test('a writer that waits for its data is not taken for a server between two files', async () => {
  const { read } = await run('{ sleep 4 >first; sleep 0.3; echo whole >second; } &', {
    idleWriters: 60,
    idleOthers: 2,
  });
  expect(String(read('second'))).toBe('whole\n');
});

test('a compressor whose pipe a server holds open still finishes its file', async () => {
  const { read } = await run('exec > >(gzip >log.gz); echo last words; sleep 600 &');
  expect(String(gunzipSync(read('log.gz')))).toBe('last words\n');
});

test('a command that fails keeps its exit code, and its log is finished', async () => {
  const { read, ending } = await run('exec > >(sleep 0.2; cat >log); echo why; exit 3');
  expect([String(read('log')), ending().exitCode]).toEqual(['why\n', 3]);
});

test("a link in the report's place is not followed", () => {
  const dir = newAttempt();
  writeFileSync(dir.path('command'), 'process secret\n');
  symlinkSync(dir.path('command'), join(dir.path('tmp'), REPORT_FILE));
  expect(readBackgroundReport(dir)).toBeUndefined();
});
