import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  parent: number;
  session: number;
  isPaused: boolean;
  /** With the id, this names one process for good. */
  startTicks: number;
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Undefined once it has ended. One that nobody has reaped yet holds no lock and no port, once its threads have gone too. */
export function processInfo(pid: number): ProcessInfo | undefined {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state = '', parent, , session] = fields;
  if (!stat || (['Z', 'X'].includes(state) && Number(fields[17]) <= 1)) return undefined;
  return {
    pid,
    parent: Number(parent),
    session: Number(session),
    isPaused: state === 'T',
    startTicks: Number(fields[19]),
  };
}

export function allProcesses(): ProcessInfo[] {
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && processInfo(Number(name))) || []);
}

export function commandLineOf(pid: number): string {
  return readProc(pid, 'cmdline').replaceAll('\0', ' ').trim();
}

/** False if it had ended already. */
export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return false;
    throw error;
  }
}
