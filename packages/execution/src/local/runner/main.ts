// The runner: a small detached process that starts tasks and holds them to their limits. It forks
// far faster than the daemon could, and outlives it until its last task has ended.

import { constants, setPriority } from 'node:os';
import { closeInheritedFiles } from '@intertie/common';
import { AttemptDir, uptimeMs } from '../../spool/attempt-dir.ts';
import { GuestMonitor } from './guest-monitor.ts';
import { FOR_WORKER, type FromRunner, type RunSpec, type ToRunner } from './messages.ts';
import { ProcessTable } from './process-table.ts';
import { TaskShells } from './task-shells.ts';
import { MEASURING_SHARE, TaskSupervisor } from './task-supervisor.ts';

const CHECK_MS = 100;
/** The machine's processes are listed only once a task is this old, so a sweep of very short tasks never pays for that. */
const MEASURED_FROM_MS = 150;

const tasks = new Map<string, TaskSupervisor>();
const shells = new TaskShells();
const guests = new GuestMonitor();
let isChecking = false;
let nextListingMs = 0;

function send(message: FromRunner): void {
  // A daemon that misses this finds the same facts in the attempt's directory.
  if (process.connected) process.send?.(message, () => undefined);
}

function checkAll(): void {
  const beganMs = performance.now();
  const isDue =
    beganMs >= nextListingMs && [...tasks.values()].some((task) => task.ageMs >= MEASURED_FROM_MS);
  const table = isDue ? new ProcessTable() : undefined;
  const nowMs = uptimeMs();
  for (const task of tasks.values()) task.check(nowMs, table);
  if (table) guests.checkMemory(table);
  if (table) nextListingMs = beganMs + Math.min(1_000, (performance.now() - beganMs) / MEASURING_SHARE);
  isChecking = tasks.size > 0;
  if (isChecking) setTimeout(checkAll, CHECK_MS);
}

function supervise(root: string, spec: RunSpec): void {
  const task = new TaskSupervisor(new AttemptDir(root), spec, shells, async () => {
    await guests.finish(task);
    tasks.delete(root);
    send({ kind: 'over', root });
  });
  tasks.set(root, task);
  guests.add(task);
  task.start();
  send({ kind: 'started', root });
  if (!isChecking) setTimeout(checkAll, CHECK_MS);
  isChecking = true;
}

closeInheritedFiles();

if (process.argv.includes(FOR_WORKER)) {
  setPriority(constants.priority.PRIORITY_LOW);
  // Only the worker watches for the machine's owner, so nothing may run on without it.
  process.on('disconnect', () => {
    for (const task of tasks.values()) task.stop('evicted', 'its worker was stopped');
  });
}

process.on('message', (message: ToRunner) => {
  const { root, stop } = message;
  if (message.kind === 'run' && !tasks.has(root)) supervise(root, message.spec);
  if (stop) tasks.get(root)?.stop(stop.cause, stop.detail);
});
