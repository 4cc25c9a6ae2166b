// A user's next task is most like their latest similar ones. docs/implementers/scheduling.md has the formula.
import type { SiteId } from '@intertie/protocol';
import { type Sample, similarity } from './distribution.ts';
import type { Features } from './features.ts';

const RUNS_KEPT = 64;
const RECENCY_POWER = 0.65;
/** A run's weight is divided by these for each feature in which it differs from the task. */
const DISCOUNT = { limit: 10, cpus: 5, program: 4, details: 10 };
/** The weight of a run whose predecessor was nothing like the user's latest run. */
const OUT_OF_SEQUENCE = 0.7;

const RECENCY = Array.from({ length: RUNS_KEPT }, (_, rank) => (1 + rank) ** -RECENCY_POWER);

export interface Run extends Pick<Features, 'program' | 'details' | 'cpus' | 'limitMs'> {
  ms: number;
  /** The site is absent if the task ran at home. */
  site?: SiteId;
}

/** Adds a run at the front of a new list. Lists are never mutated, so a cache can be checked by their identity. */
export function withRun(
  runs: readonly Run[],
  { program, details, cpus, limitMs }: Features,
  ms: number,
  site: SiteId | undefined,
): Run[] {
  const kept = runs.slice(0, RUNS_KEPT - 1);
  kept.unshift({ ms, site, program, details, cpus, limitMs });
  return kept;
}

export function isSameWork(run: Run, task: Features): boolean {
  return run.program === task.program && run.details === task.details && run.cpus === task.cpus;
}

/** Each run, as a guess at this task's runtime at home, weighted by how recent and how alike it is. */
export function similarRunsAsSamples(
  task: Features,
  runs: readonly Run[],
  slownessOf: (site: SiteId) => number,
): Sample[] {
  const atHomeMs = runs.map(({ ms, site }) => (site ? ms / slownessOf(site) : ms));
  const [latestMs = 0] = atHomeMs;
  return runs.map((run, rank) => {
    let ms = atHomeMs[rank] ?? 0;
    // Users repeat cycles of jobs, so a run that followed one like their latest is likely to follow again.
    const beforeMs = atHomeMs[rank + 1];
    let weight = (RECENCY[rank] ?? 0) * (OUT_OF_SEQUENCE + (beforeMs ? similarity(beforeMs, latestMs) : 0.5));
    if (run.cpus !== task.cpus) weight /= DISCOUNT.cpus;
    if (run.program !== task.program) weight /= DISCOUNT.program;
    if (run.details !== task.details) weight /= DISCOUNT.details;
    if (run.limitMs !== task.limitMs) {
      weight /= DISCOUNT.limit;
      if (run.limitMs > 0 && task.limitMs > 0) {
        weight *= Math.sqrt(similarity(run.limitMs, task.limitMs));
        // The more of its limit a run used, the more a new limit says about a new runtime.
        ms *= (task.limitMs / run.limitMs) ** Math.min(1, ms / run.limitMs);
      }
    }
    return { ms: task.limitMs > 0 ? Math.min(ms, task.limitMs) : ms, weight };
  });
}
