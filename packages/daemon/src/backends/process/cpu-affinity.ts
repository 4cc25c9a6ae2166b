// Java and many libraries size their thread pools by the CPUs that they may run on, and obey no variable in silence.
import { randomInt } from 'node:crypto';
import { readProc } from '@intertie/api';

/** The CPUs that this process may run on, from a list such as 0-3,8. */
export function allowedCpus(status = readProc(process.pid, 'status')): number[] {
  const ranges = /^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1]?.split(',') ?? [];
  return ranges.flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, at) => first + at);
  });
}

/**
 * The `count` CPUs that have the fewest tasks, or none for a task that may have them all. Among equals it takes
 * neighbours, which share a socket, from a random start, so that sites on one machine do not all begin with CPU 0.
 */
export function chooseCpus(count: number, allowed: readonly number[], inUse: readonly number[]): number[] {
  if (count >= allowed.length) return [];
  const tasksOn = new Map<number, number>();
  for (const cpu of inUse) tasksOn.set(cpu, (tasksOn.get(cpu) ?? 0) + 1);
  const start = randomInt(allowed.length);
  return [...allowed.slice(start), ...allowed.slice(0, start)]
    .sort((a, b) => (tasksOn.get(a) ?? 0) - (tasksOn.get(b) ?? 0))
    .slice(0, count);
}
