import type { PredictionInfo } from '@intertie/api';

/** Whether the prediction was made before the command had run anywhere. */
export function isGuess({ basis }: PredictionInfo): boolean {
  return ['same-user', 'time-limit', 'default'].includes(basis);
}

/** The factor by which the prediction was wrong, in either direction. */
export function errorOf({ predictedMs, actualMs }: PredictionInfo): number {
  return Math.max(predictedMs, actualMs, 1) / Math.max(1, Math.min(predictedMs, actualMs));
}

/** `predictions` must not be empty. */
export function accuracyOf(predictions: PredictionInfo[]): { medianError: number; withinTwice: number } {
  const errors = predictions.map(errorOf).sort((a, b) => a - b);
  return {
    medianError: errors[Math.floor(errors.length / 2)] ?? 1,
    withinTwice: errors.filter((error) => error <= 2).length / errors.length,
  };
}
