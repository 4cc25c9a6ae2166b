import { cellsChecker, LIMITS, workProblem } from '@intertie/protocol';
import { countIndices, type IndexRange, IndexSet, normaliseRanges } from '../jobs/index-set.ts';
import type { JobSpec, TaskInputs } from '../jobs/job.ts';

function formatted(count: number): string {
  return count.toLocaleString('en-US');
}

/** This check is cheap, so it can run before any work is done for each task. */
export function indicesProblem(indices: readonly IndexRange[]): string | undefined {
  if (indices.length === 0) return 'A job needs at least one task.';
  for (const [first, last, step] of indices) {
    if (first < 0 || last < first || step < 1) {
      return `The array range ${first}-${last}:${step} is empty. Count upwards, as in 1-100 or 0-90:10.`;
    }
    if (last > LIMITS.taskIndex)
      return `Task indices end at ${formatted(LIMITS.taskIndex)}. Use smaller ones.`;
  }
  const tasks = countIndices(indices);
  if (tasks <= LIMITS.tasksPerJob) return undefined;
  return `The array has ${formatted(tasks)} tasks, and the limit is ${formatted(LIMITS.tasksPerJob)}. Split it into several jobs.`;
}

export function ownInputsProblem(tasks: number): string | undefined {
  if (tasks <= LIMITS.tasksWithOwnInputs) return undefined;
  return `${formatted(tasks)} tasks have inputs of their own, and the limit is ${formatted(LIMITS.tasksWithOwnInputs)}. Split the job, or share the inputs.`;
}

/** Why a host would refuse to fill in some task's cells. */
export function cellsProblem({ work, indices }: JobSpec, tasks: readonly TaskInputs[]): string | undefined {
  if (!tasks.some(({ cells }) => cells)) return undefined;
  if (tasks.some(({ item, cells }) => item !== undefined || !cells))
    return 'Where one task has cells, all must have them, and none may have an item.';
  const problemOf = cellsChecker(work);
  for (const [position, { cells = [] }] of tasks.entries()) {
    const problem = problemOf(cells);
    if (problem)
      return `With the cells of task ${new IndexSet(normaliseRanges(indices)).at(position)}, ${problem}. Change that row.`;
  }
  return undefined;
}

/** Why no gateway could take this job, whatever its sites. */
export function specProblem(spec: JobSpec, tasksWithOwnInputs: number): string | undefined {
  if (spec.retries > LIMITS.retries)
    return `A task can be retried at most ${LIMITS.retries} times. Lower --retries.`;
  if (spec.atMostOnce && spec.retries > 0)
    return '--at-most-once forbids a second run. Drop it, or --retries.';
  if (spec.atMostOnce && spec.verify !== undefined)
    return '--verify runs tasks more than once, which --at-most-once forbids. Drop one of them.';
  if (spec.work.interactive && spec.verify !== undefined)
    return 'An interactive job cannot be verified. Drop one of the two.';
  const problem = workProblem(spec.work, tasksWithOwnInputs > 0);
  if (problem) return `The job is not valid (${problem}). Correct that and submit again.`;
  return indicesProblem(spec.indices) ?? ownInputsProblem(tasksWithOwnInputs) ?? copyProblem(spec);
}

function copyProblem({ work: { traced, needs }, retries, verify, indices }: JobSpec): string | undefined {
  if (!traced && (needs.system ?? needs.cpuModel) !== undefined)
    return 'Only a traced job can ask for a system or a CPU model. Drop them.';
  if (traced && (retries > 0 || verify !== undefined || countIndices(indices) > 1))
    return 'A traced job is one run of one task, so it has no retries, no verification and no array. Drop them.';
  return undefined;
}
