import type { PredictionInfo } from '@intertie/api';
import { type ClosedTask, decidingAttempt } from '@intertie/core';
import type { Names } from '../jobs/describe/job.ts';
import type { StoredJob } from '../store/job-reader.ts';
import type { TaskFinder } from './task-finder.ts';

const MAX_PREDICTIONS = 500;

function predictionOf(task: ClosedTask, names: Names): PredictionInfo | [] {
  // The runtime of a task that failed says nothing about how long it would have taken.
  const attempt = task.state === 'succeeded' ? decidingAttempt(task) : undefined;
  const forecast = attempt?.decision.candidates.find(({ site }) => site === attempt.site);
  if (!attempt || !forecast) return [];
  return {
    job: String(task.job),
    index: task.index,
    site: names.nameOf(attempt.site),
    predictedMs: forecast.runtimeMs,
    actualMs: attempt.outcome.runtimeMs,
    basis: forecast.basis,
  };
}

/** Each job gets an equal share of the limit, and small ones pass on what they leave, so no sweep drowns the rest. */
export async function predictionsOf(
  jobs: StoredJob[],
  finder: TaskFinder,
  names: Names,
): Promise<PredictionInfo[]> {
  const successes = ({ progress }: StoredJob): number => progress.closed.succeeded;
  const smallestFirst = jobs.filter(successes).sort((a, b) => successes(a) - successes(b));
  const predictions: PredictionInfo[] = [];
  for (const [done, job] of smallestFirst.entries()) {
    const share = Math.floor((MAX_PREDICTIONS - predictions.length) / (smallestFirst.length - done));
    predictions.push(...(await finder.lastClosed(job, share)).flatMap((task) => predictionOf(task, names)));
  }
  return predictions;
}
