// Java and many libraries size their thread pools by the CPUs that they may run on.
// Java has a variable for that too, but prints a notice in the task's log whenever it is set.
import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readProc } from '@intertie/common';
import { countBy, range, attempt as tryCatch } from 'es-toolkit';

/** The CPUs that this process may run on. Its status can list offline CPUs too: 0-127 on a machine with four. */
export function allowedCpus(status = readProc(process.pid, 'status'), online = onlineCpuList()): number[] {
  const onlineCpus = new Set(cpusIn(online));
  return cpusIn(/^Cpus_allowed_list:(.*)/m.exec(status)?.[1] ?? '').filter((cpu) => onlineCpus.has(cpu));
}

/** Returns empty text in a container that has no /sys. */
function onlineCpuList(): string {
  return tryCatch(() => readFileSync('/sys/devices/system/cpu/online', 'utf8'))[1] ?? '';
}

/** Parses a list such as 0-3,8. */
function cpusIn(list: string): number[] {
  return (list.match(/\d+(-\d+)?/g) ?? []).flatMap((span) => {
    const [first = 0, last = first] = span.split('-').map(Number);
    return range(first, last + 1);
  });
}

/**
 * The `count` CPUs that have the fewest tasks, or none for a task that may have them all. Among equals it takes
 * neighbours, which share a socket, from a random start, so that sites on one machine do not all begin with CPU 0.
 */
export function chooseCpus(count: number, allowed: readonly number[], inUse: readonly number[]): number[] {
  if (count >= allowed.length) return [];
  const tasksOn = countBy(inUse, (cpu) => cpu);
  const start = randomInt(allowed.length);
  return [...allowed.slice(start), ...allowed.slice(0, start)]
    .sort((a, b) => (tasksOn[a] ?? 0) - (tasksOn[b] ?? 0))
    .slice(0, count);
}

/**
 * Shell that binds itself to `cpus`, and then runs `launcher`. Binding is only a hint, so the
 * task runs all the same where there is no taskset, or the kernel refuses those CPUs.
 */
export function boundTo(cpus: readonly number[], launcher: string): string {
  if (cpus.length === 0) return launcher;
  const bind = `read -r self _ </proc/self/stat; taskset -pc ${cpus.join()} "$self" >/dev/null 2>&1`;
  return `{ ${bind}; ${launcher}; }`;
}
