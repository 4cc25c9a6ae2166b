import { UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { randomLogNormal } from 'd3-random';
import { generateJobs } from '../traces/generator.ts';
import type { LoggedJob } from '../traces/log.ts';
import { uniformFor } from '../util/seeds.ts';
import type { SiteSettings } from './schema.ts';
import { type ReplayedJob, replayed } from './usable-rows.ts';

const MAX_GENERATED_JOBS = 2_000_000;
const SWEEP = { spread: 0.2, limitInRuntimes: 3 };

/** The jobs of a site that has no trace. */
export function generated({ name, cpus = 1, workload, sweep }: SiteSettings): ReplayedJob[] {
  if (sweep) return sweepTasks(name, sweep);
  if (!workload) return [];
  const rows: Omit<LoggedJob, 'id'>[] = [];
  const uniform = uniformFor(workload.seed, workload.like ?? name);
  for (const row of generateJobs(workload, cpus, uniform)) {
    if (rows.push(row) > MAX_GENERATED_JOBS) {
      throw new UserError(
        `The workload of ${name} has over ${MAX_GENERATED_JOBS} jobs. Shorten it, or lower its load.`,
      );
    }
  }
  return rows
    .sort((a, b) => a.submitMs - b.submitMs)
    .map((row, at) => replayed({ ...row, id: String(at + 1) }, {}))
    .filter((job) => typeof job !== 'string');
}

function sweepTasks(name: string, { tasks, runtime, at }: NonNullable<SiteSettings['sweep']>): ReplayedJob[] {
  const factor = randomLogNormal.source(uniformFor(1, name))(0, SWEEP.spread);
  const limitMs = Math.min(SWEEP.limitInRuntimes * runtime, LIMITS.durationMs);
  return Array.from({ length: tasks }, (_, index) => ({
    id: String(index + 1),
    submitMs: at,
    runtimeMs: Math.min(limitMs, Math.ceil(runtime * factor())),
    limitMs,
    cpus: 1,
    user: 'u0',
    program: 'sweep',
  }));
}
