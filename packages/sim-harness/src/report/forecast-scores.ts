import { meanBy } from 'es-toolkit';
import type { Forecasts } from '../replay/replay.ts';
import type { Job } from '../scenario/jobs.ts';
import { rounded, type Timings } from './job-stats.ts';

const QUANTILE = 0.9;

/** How well calibrated and how sharp the gateways' estimates were. Lower losses are better. */
export interface ForecastScores {
  /** The share of jobs that ended within their 90% bound. */
  boundHeld: number;
  /** The bound's mean pinball loss, in seconds. */
  pinball: number;
  /** The pinball loss if the bound is the earliest end that any site would plan from requested times. */
  pinballOfPlans: number;
  /** The pinball loss if the bound is the job's own requested time, as if the job would not wait. */
  pinballOfRequests: number;
  /** The mean squared error of the chances of meeting deadlines, and of the best constant. Null with no deadlines. */
  brier: number | null;
  brierOfConstant: number | null;
}

function pinball(boundMs: number, tookMs: number): number {
  return (tookMs > boundMs ? QUANTILE * (tookMs - boundMs) : (1 - QUANTILE) * (boundMs - tookMs)) / 1000;
}

export function scoreForecasts(
  jobs: readonly Job[],
  { waitMs, runMs }: Timings,
  forecasts: Forecasts,
): ForecastScores | null {
  const rows = jobs.flatMap(({ number, limitMs, deadlineMs }) => {
    const tookMs = (waitMs[number] ?? 0) + (runMs[number] ?? 0);
    const [lateMs = 0, chance = 0] = [forecasts.lateMs[number], forecasts.deadlineChance[number]];
    const [quotedMs, met] = [forecasts.quotedMs[number] ?? 0, Number(tookMs <= (deadlineMs ?? 0))];
    return Number.isNaN(tookMs + lateMs) ? [] : { tookMs, lateMs, limitMs, quotedMs, chance, met };
  });
  if (rows.length === 0) return null;
  const lossOf = (bound: 'lateMs' | 'limitMs' | 'quotedMs'): number =>
    rounded(
      meanBy(rows, (row) => pinball(row[bound], row.tookMs)),
      3,
    );
  const withDeadline = rows.filter(({ chance }) => !Number.isNaN(chance));
  const shareMet = withDeadline.filter(({ met }) => met).length / withDeadline.length;
  return {
    boundHeld: rounded(
      meanBy(rows, ({ tookMs, lateMs }) => Number(tookMs <= lateMs)),
      4,
    ),
    pinball: lossOf('lateMs'),
    pinballOfRequests: lossOf('limitMs'),
    pinballOfPlans: lossOf('quotedMs'),
    brier:
      withDeadline.length > 0
        ? rounded(
            meanBy(withDeadline, ({ chance, met }) => (chance - met) ** 2),
            4,
          )
        : null,
    brierOfConstant: withDeadline.length > 0 ? rounded(shareMet * (1 - shareMet), 4) : null,
  };
}
