import { readProc } from '@intertie/common';

/** The unit of the times in /proc, on every Linux. */
const TICK_MS = 10;

/** The user and system time of a live process. */
export function processorMs(pid: number): number {
  const stat = readProc(pid, 'stat');
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, 13);
  return TICK_MS * (Number(user) + Number(system));
}
