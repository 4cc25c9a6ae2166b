import { HOUR_MS } from '@intertie/core';
import { siteName } from '../testnet/layout.ts';
import { logUniform, pick, type Uniform, uniformFor } from '../util/seeds.ts';

/** The lease is short, so that many faults outlast it. */
export const LEASE_MS = 3_000;
const MAX_JOB_TASKS = 100;
/** Even a small run has this many jobs, so that it has every kind of job. */
const MIN_JOBS = 12;
const MAX_SKEW_MS = 2 * HOUR_MS;

export const FAULT_KINDS = [
  'killed daemon',
  'killed runner',
  'killed daemon and runner',
  'paused daemon',
  'silent partition',
  'partition with resets',
  'delayed links',
  'full disk',
  'clock step',
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export interface JobPlan {
  kind: 'job';
  name: string;
  site: string;
  tasks: number;
  taskMs: number;
  atMostOnce: boolean;
  cancelAfterMs?: number;
}

export interface FaultPlan {
  kind: 'fault';
  fault: FaultKind;
  site: string;
  /** The sites on the other side of a network fault. */
  others: string[];
  forMs: number;
  skewMs: number;
}

export interface Size {
  seed: number;
  sites: number;
  tasks: number;
  faults: number;
}

export interface Plan {
  /** Each site's clock skew at the start of the run. */
  skewsMs: Map<string, number>;
  steps: (JobPlan | FaultPlan)[];
}

/** All that a run will do, in order. The seed fixes this, and not how real processes interleave. */
export function planChaos(size: Size, kinds: readonly FaultKind[]): Plan {
  const names = Array.from({ length: size.sites }, (_, position) => siteName(position));
  const jobs = planJobs(size.tasks, names, uniformFor(size.seed, 'jobs'));
  const uniform = uniformFor(size.seed, 'faults');
  const faults = drawInRounds(kinds, size.faults, uniform).map((kind) => planFault(kind, names, uniform));
  const shareOf = (jobsDone: number): number => Math.ceil((jobsDone * faults.length) / jobs.length);
  return {
    skewsMs: new Map(names.map((name) => [name, skew(uniform)])),
    steps: jobs.flatMap((job, at) => [job, ...faults.slice(shareOf(at), shareOf(at + 1))]),
  };
}

function planJobs(total: number, names: string[], uniform: Uniform): JobPlan[] {
  const jobs: JobPlan[] = [];
  const maxTasks = Math.min(MAX_JOB_TASKS, total / MIN_JOBS);
  for (let left = total; left > 0; ) {
    const tasks = Math.min(left, 1 + Math.floor(maxTasks * uniform()));
    const at = jobs.length;
    left -= tasks;
    jobs.push({
      kind: 'job',
      name: `job${at}`,
      site: pick(names, uniform),
      tasks,
      taskMs: Math.round(logUniform(10, 500, uniform)),
      atMostOnce: at % 5 === 2,
      cancelAfterMs: at % 16 === 5 ? Math.round(logUniform(50, LEASE_MS, uniform)) : undefined,
    });
  }
  return jobs;
}

function planFault(fault: FaultKind, names: string[], uniform: Uniform): FaultPlan {
  const site = pick(names, uniform);
  const rest = names.filter((name) => name !== site);
  return {
    kind: 'fault',
    fault,
    site,
    others: drawInRounds(rest, 1 + Math.floor(rest.length * uniform()), uniform),
    forMs: Math.round(logUniform(LEASE_MS / 10, 3 * LEASE_MS, uniform)),
    skewMs: skew(uniform),
  };
}

function skew(uniform: Uniform): number {
  return Math.round(MAX_SKEW_MS * (2 * uniform() - 1));
}

/** Draws at random, but repeats no item before all have been drawn. */
function drawInRounds<Item>(items: readonly Item[], count: number, uniform: Uniform): Item[] {
  const remaining: Item[] = [];
  return Array.from({ length: count }, () => {
    if (remaining.length === 0) remaining.push(...items);
    return remaining.splice(Math.floor(remaining.length * uniform()), 1);
  }).flat();
}
