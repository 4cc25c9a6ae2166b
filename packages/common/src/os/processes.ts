import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  parent: number;
  session: number;
  threads: number;
  isPaused: boolean;
  /** The process is in its terminal's foreground process group. */
  isInForeground: boolean;
  /** Together with the pid, this identifies a process even after the pid is reused. */
  startTicks: number;
}

/** Returns an empty text for a process that has just ended, or that we may not inspect. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Returns undefined if the process has ended, or is a zombie with no other threads, which holds no lock or port. */
export function processInfo(pid: number): ProcessInfo | undefined {
  const stat = readProc(pid, 'stat');
  // The name before these fields is chosen by the process, and may contain spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // `man proc_pid_stat` numbers the fields from the pid, so `fields[n]` is its field n + 3.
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

/** Returns undefined for a process that has just ended, or that we may not inspect. */
export function workingDirectoryOf(pid: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}

export function argvOf(pid: number): string[] {
  return readProc(pid, 'cmdline').split('\0').filter(Boolean);
}
