import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { allProcesses, argvOf, processInfo } from './processes.ts';

test('a process is read rightly whatever it calls itself, until it ends', async () => {
  const script = 'printf "a) Z 1 1 1" > /proc/self/comm; echo; read line';
  const child = spawn('sh', ['-c', script], { detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  const { pid } = child;

  const info = { pid, parent: process.pid, session: pid, threads: 1, isPaused: false, isInForeground: false };
  expect(allProcesses()).toContainEqual(expect.objectContaining(info));
  expect(argvOf(pid)).toEqual(['sh', '-c', script]);
  child.kill('SIGSTOP');
  await expect.poll(() => processInfo(pid).isPaused).toBe(true);

  child.kill('SIGKILL');
  await once(child, 'exit');
  expect([processInfo(pid), argvOf(pid)]).toEqual([undefined, []]);
});
