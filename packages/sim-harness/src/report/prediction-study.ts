import { UserError } from '@intertie/common';
import { emptyRecords, featuresOf, Predictor } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import type { Log } from '../traces/log.ts';
import { idCell } from './attempts-csv.ts';
import { rounded } from './job-stats.ts';

const HOME = 'home' as SiteId;
const SECOND_MS = 1_000;

export interface PredictionReport {
  jobs: number;
  /** The mean of min(predicted, actual) / max(predicted, actual), with both at least a second. */
  accuracy: number;
  /** The same for the users' own requests, over the jobs that have one. */
  requestAccuracy: number | null;
}

export interface Predicted {
  id: string;
  predictedMs: number;
}

function meanAccuracy(pairs: { guessMs: number; actualMs: number }[]): number {
  const sum = pairs.reduce((all, { guessMs, actualMs }) => {
    const [guess, actual] = [Math.max(guessMs, SECOND_MS), Math.max(actualMs, SECOND_MS)];
    return all + Math.min(guess, actual) / Math.max(guess, actual);
  }, 0);
  return rounded(sum / pairs.length, 4);
}

/** Asks a gateway's own predictor about each job at its submission, when it has seen only those that had ended. */
export function predictionStudy(log: Log): { report: PredictionReport; predictions: Predicted[] } {
  const jobs = log.jobs.flatMap(
    ({ id, submitMs, waitMs = 0, runtimeMs, limitMs, requestedCpus, allocatedCpus, user, program }) => {
      if (runtimeMs === undefined) return [];
      const needs = { cpus: requestedCpus ?? allocatedCpus ?? 1, memoryBytes: 0, gpus: 0, tags: [] };
      const features = featuresOf({
        owner: user,
        command: [`${user}/${program}`],
        env: [],
        outputs: [],
        needs,
        timeLimitMs: limitMs,
      });
      return { id, submitMs, endMs: submitMs + waitMs + runtimeMs, actualMs: runtimeMs, limitMs, features };
    },
  );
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
      accuracy: meanAccuracy(guesses),
      requestAccuracy: requests.length > 0 ? meanAccuracy(requests) : null,
    },
    predictions: guesses.map(({ id, guessMs }) => ({ id, predictedMs: guessMs })),
  };
}

export function* predictionsCsv(predictions: readonly Predicted[]): Generator<string> {
  yield 'job,predicted\n';
  for (const { id, predictedMs } of predictions) yield `${idCell(id)},${rounded(predictedMs / SECOND_MS)}\n`;
}
