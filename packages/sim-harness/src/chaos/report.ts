import type { TaskInfo } from '@intertie/api';
import type { Observation, TaskName } from '../checker/checker.ts';
import type { JobPlan, Size } from './plan.ts';

export type AuditedTask = TaskInfo & { name: TaskName; job: JobPlan };

export interface ChaosReport extends Size {
  tookMs: number;
  jobs: number;
  /** The faults that were injected, by kind. */
  struck: Record<string, number>;
  faultsUnderLoad: number;
  /** How many tasks ended in each way. */
  endings: Record<string, number>;
  /** The runs are counted from the task log. */
  runs: { started: number; asGuests: number; repeats: number };
  outputsRead: number;
  violations: string[];
}

export function endingOf({ state, cause, job }: AuditedTask): string {
  const isFailure = state === 'lost' || state === 'failed';
  return isFailure ? `${state} (${cause}${job.atMostOnce ? ', at most once' : ''})` : state;
}

export function runsOf(observations: Observation[], tasks: AuditedTask[]): ChaosReport['runs'] {
  const homes = new Map(tasks.map(({ name, job }) => [name, job.site]));
  const starts = observations.filter((observation) => observation.kind === 'started');
  return {
    started: starts.length,
    asGuests: starts.filter(({ task, site }) => homes.get(task) !== site).length,
    repeats: starts.length - new Set(starts.map(({ task }) => task)).size,
  };
}

/** The checker lets a task be given up after several tries. A chaos run's faults are too short to justify that. */
export function unexpectedLosses(tasks: AuditedTask[]): string[] {
  return tasks
    .filter(({ state, job }) => !job.atMostOnce && (state === 'lost' || state === 'failed'))
    .map(({ name, state, attempts, cause, detail }) =>
      `${name} ended as ${state} after ${attempts} attempts: ${cause} ${detail ?? ''}`.trim(),
    );
}
