import { UserError } from '@intertie/common';
import { emptyRecords, featuresOf, Predictor } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { meanBy } from 'es-toolkit';
import type { Log } from '../traces/log.ts';
import { workOf } from '../world/machine.ts';
import { idCell } from './attempts-csv.ts';
import { rounded } from './job-stats.ts';

const HOME = 'home' as SiteId;
const SECOND_MS = 1_000;

export interface PredictionReport {
  jobs: number;
  /** The mean of min(predicted, actual) / max(predicted, actual), with both at least a second. */
  accuracy: number;
  /** The accuracy of the users' own requested times, over the jobs that have one. */
  requestAccuracy: number | null;
}

export interface Predicted {
  id: string;
  predictedMs: number;
}

function accuracyOf({ guessMs, actualMs }: { guessMs: number; actualMs: number }): number {
  const [guess, actual] = [Math.max(guessMs, SECOND_MS), Math.max(actualMs, SECOND_MS)];
  return Math.min(guess, actual) / Math.max(guess, actual);
}

/** Asks a gateway's own predictor about each job at its submission, when it has seen only those that had ended. */
export function predictionStudy(log: Log): { report: PredictionReport; predictions: Predicted[] } {
  const jobs = log.jobs.flatMap(({ id, submitMs, waitMs = 0, runtimeMs, limitMs, user, ...job }) => {
    if (runtimeMs === undefined) return [];
    const cpus = job.requestedCpus ?? job.allocatedCpus ?? 1;
    const features = featuresOf(workOf(user, `${user}/${job.program}`, cpus, { timeLimitMs: limitMs }));
    return { id, submitMs, endMs: submitMs + waitMs + runtimeMs, actualMs: runtimeMs, limitMs, features };
  });
  if (jobs.length === 0)
    throw new UserError('No job in the log has a runtime. Give a log of jobs that have ended.');

  const unstored = { put: () => undefined, delete: () => undefined };
  const predictor = new Predictor(HOME, unstored, emptyRecords());
  const unended = jobs.toSorted((a, b) => a.endMs - b.endMs).reverse();
  const guesses = jobs.map(({ id, submitMs, actualMs, features }) => {
    for (let next = unended.at(-1); next && next.endMs < submitMs; next = unended.at(-1)) {
      predictor.observe(next.features, HOME, next.actualMs);
      unended.pop();
    }
    return { id, actualMs, guessMs: predictor.predict(features, HOME).likelyMs };
  });

  const requests = jobs.flatMap(({ limitMs, actualMs }) =>
    limitMs === undefined ? [] : { guessMs: limitMs, actualMs },
  );
  return {
    report: {
      jobs: jobs.length,
      accuracy: rounded(meanBy(guesses, accuracyOf), 4),
      requestAccuracy: requests.length > 0 ? rounded(meanBy(requests, accuracyOf), 4) : null,
    },
    predictions: guesses.map(({ id, guessMs }) => ({ id, predictedMs: guessMs })),
  };
}

export function* predictionsCsv(predictions: readonly Predicted[]): Generator<string> {
  yield 'job,predicted\n';
  for (const { id, predictedMs } of predictions) yield `${idCell(id)},${rounded(predictedMs / SECOND_MS)}\n`;
}
