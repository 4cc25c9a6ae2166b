import { EventEmitter, once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { GRACE_SECONDS } from '../../scripts/background.ts';
import { wrapperScript } from '../../scripts/wrapper.ts';
import { AttemptDir, uptimeMs } from '../../spool/attempt-dir.ts';
import { isShellOf, TaskShells } from './task-shells.ts';
import { TaskSupervisor } from './task-supervisor.ts';

const LIMITS = { memoryBytes: 2 ** 30, diskBytes: 2 ** 30, inputBytes: 0, processes: 100 };

function attemptOf(launcher) {
  const dir = new AttemptDir(realpathSync(mkdtempSync(join(tmpdir(), "it's\na dir "))));
  onTestFinished(() => rmSync(dir.root, { recursive: true }));
  writeFileSync(dir.path('wrapper'), wrapperScript(dir, launcher, {}));
  return dir;
}

function supervise(dir, shells, isIsolated = true) {
  const events = new EventEmitter();
  const task = new TaskSupervisor(dir, { ...LIMITS, isIsolated }, shells, () => events.emit('over'));
  const over = once(events, 'over');
  task.start();
  return { task, over };
}

test('sandboxed tasks take turns in one shell, each with its own logs and ending', async () => {
  const shells = new TaskShells();
  const dirs = [attemptOf("sh -c 'echo one; cat; exit 3'"), attemptOf("sh -c 'echo two >&2'")];
  for (const dir of dirs) await supervise(dir, shells).over;
  expect(dirs.map((dir) => [dir.exit().code, dir.read('stdout'), dir.read('stderr')])).toEqual([
    [3, 'one\n', ''],
    [0, '', 'two\n'],
  ]);
  const [{ pid }, second] = dirs.map((dir) => dir.claim());
  expect(second.pid).toBe(pid);
  await expect.poll(() => existsSync(`/proc/${pid}`)).toBe(false);
});

test('an unconfined task has a shell to itself', async () => {
  const shells = new TaskShells();
  const dirs = [attemptOf('true'), attemptOf('true')];
  for (const dir of dirs) await supervise(dir, shells, false).over;
  expect(dirs[1].claim().pid).not.toBe(dirs[0].claim().pid);
});

test('neither stopping nor adopting a task that has ended harms the next in its shell', async () => {
  const shells = new TaskShells();
  const [first, next] = [attemptOf('true'), attemptOf("sh -c 'until [ -e go ]; do sleep 0.02; done'")];
  const earlier = supervise(first, shells);
  await earlier.over;
  const later = supervise(next, shells);
  await expect.poll(() => next.claim()?.pid).toBe(first.claim().pid);

  earlier.task.stop('cancelled', '');
  first.markStopped('cancelled', '');
  await supervise(first, new TaskShells()).over;
  writeFileSync(next.path('go'), '');
  await later.over;
  expect(next.exit().code).toBe(0);
});

test('the task after one that was stopped gets a new shell', async () => {
  const shells = new TaskShells();
  const [stopped, next] = [attemptOf('sleep 60'), attemptOf('true')];
  const { task, over } = supervise(stopped, shells);
  await expect.poll(() => stopped.claim()).toBeDefined();
  task.stop('cancelled', '');
  await over;
  await supervise(next, shells).over;
  expect([stopped.exit(), next.exit().code]).toEqual([undefined, 0]);
});

/** A task that notes each SIGTERM, and runs on. */
async function stubbornTask() {
  const dir = attemptOf(
    `sh -c 'cd /; trap "echo term" TERM; echo >&3; while :; do sleep 0.02; done' 3>ready`,
  );
  const supervised = supervise(dir, new TaskShells(), false);
  await expect.poll(() => dir.isReady()).toBe(true);
  for (const _ of [1, 2]) supervised.task.stop('cancelled', '');
  await expect.poll(() => dir.read('stdout')).toBe('term\n');
  return { dir, ...supervised };
}

test('a task that outlasts its grace is killed, by a runner that has adopted it too', async () => {
  const { dir, over } = await stubbornTask();
  const adopted = supervise(dir, new TaskShells(), false);
  adopted.task.stop('cancelled', '');
  adopted.task.check(dir.stopped().uptimeMs + GRACE_SECONDS * 1000 - 1);
  expect(isShellOf(dir, dir.claim().pid)).toBe(true);
  adopted.task.check(uptimeMs() + GRACE_SECONDS * 1000);
  await Promise.all([over, adopted.over]);
  expect([dir.exit(), dir.read('stdout')]).toEqual([undefined, 'term\n']);
});

test('a task that passes another limit in its grace is killed at once', async () => {
  const { dir, task, over } = await stubbornTask();
  task.stop('memory-limit', '');
  await over;
  expect(dir.stopped().cause).toBe('cancelled');
});
