import { readFileSync, statSync } from 'node:fs';
import { processInfo } from '@intertie/common';
import { once } from 'es-toolkit';

/** Process ids mean the same only within one boot of one machine, and one namespace. */
export const machineName = once((): string => {
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return `${boot}-${statSync('/proc/self/ns/pid').ino}`;
});

/** A name for a process of this machine that no other process has, on any machine and at any time. */
export function nameOfProcess(pid: number): string {
  return `${machineName()}.${pid}.${processInfo(pid)?.startTicks}`;
}

export function pidIn(name: string): number {
  return Number(name.split('.')[1]);
}

/** Undefined for a process of another machine. */
export function isAliveHere(name: string): boolean | undefined {
  const [machine, pid, startTicks] = name.split('.');
  return machine === machineName() ? processInfo(Number(pid))?.startTicks === Number(startTicks) : undefined;
}
