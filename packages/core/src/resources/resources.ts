export interface Resources {
  cpus: number;
  memoryBytes: number;
  gpus: number;
}

export function fits(wanted: Resources, free: Resources): boolean {
  return wanted.cpus <= free.cpus && wanted.memoryBytes <= free.memoryBytes && wanted.gpus <= free.gpus;
}

function combine(a: Resources, b: Resources, operation: (a: number, b: number) => number): Resources {
  return {
    cpus: operation(a.cpus, b.cpus),
    memoryBytes: operation(a.memoryBytes, b.memoryBytes),
    gpus: operation(a.gpus, b.gpus),
  };
}

export function plus(a: Resources, b: Resources): Resources {
  return combine(a, b, (x, y) => x + y);
}

export function minus(a: Resources, b: Resources): Resources {
  return combine(a, b, (x, y) => x - y);
}

export function least(a: Resources, b: Resources): Resources {
  return combine(a, b, Math.min);
}

/** How long a task is planned to hold its place. A time limit is enforced, so it is preferred to a prediction. */
export function plannedMs(task: { timeLimitMs?: number; expectedMs: number }): number {
  return task.timeLimitMs ?? task.expectedMs;
}

export function perRank(needs: Resources & { ranks?: number }): Resources {
  const { cpus, memoryBytes, gpus, ranks = 1 } = needs;
  if (ranks === 1) return needs;
  return { cpus: cpus / ranks, memoryBytes: Math.ceil(memoryBytes / ranks), gpus: gpus / ranks };
}

/** How many times `wanted` fits into `free`. */
export function timesFitting(wanted: Resources, free: Resources): number {
  const times = (resource: keyof Resources): number =>
    wanted[resource] > 0 ? free[resource] / wanted[resource] : Infinity;
  return Math.max(0, Math.floor(Math.min(times('cpus'), times('memoryBytes'), times('gpus'))));
}
