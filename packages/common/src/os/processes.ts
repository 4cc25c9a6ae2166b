// What Linux tells of the machine's processes.
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  parent: number;
  session: number;
  threads: number;
  isPaused: boolean;
  /** Its group is the one that its terminal listens to. */
  isInForeground: boolean;
  /** With the id, this names one process for good. */
  startTicks: number;
}

/** Empty for a process that has just ended, or is not ours to see. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Undefined once it has ended. One that nobody has reaped yet holds no lock and no port, once its threads have gone too. */
export function processInfo(pid: number): ProcessInfo | undefined {
  const stat = readProc(pid, 'stat');
  // The name before these fields is the process's own choice, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group, session, , foregroundGroup] = fields;
  const threads = Number(fields[17]);
  if (!stat || ((state === 'Z' || state === 'X') && threads <= 1)) return undefined;
  return {
    pid,
    parent: Number(parent),
    session: Number(session),
    threads,
    isPaused: state === 'T',
    isInForeground: group === foregroundGroup,
    startTicks: Number(fields[19]),
  };
}

export function allProcesses(): ProcessInfo[] {
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && processInfo(Number(name))) || []);
}

/** The program and its arguments. */
export function argvOf(pid: number): string[] {
  return readProc(pid, 'cmdline').split('\0').filter(Boolean);
}
