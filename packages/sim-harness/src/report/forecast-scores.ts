import type { Forecasts } from '../replay/replay.ts';
import type { Job } from '../scenario/jobs.ts';
import { rounded, type Timings } from './figures.ts';

const BOUND = 0.9;

/** How honest and how sharp the gateways' estimates were. Lower losses are better. */
export interface ForecastScores {
  /** The share of jobs that ended within their 90% bound. */
  boundHeld: number;
  /** The bound's mean pinball loss, in seconds. */
  pinball: number;
  /** The same with the earliest end that any site would plan from requested times as the bound. */
  pinballOfPlans: number;
  /** And with the job's own requested time, as if it would not wait. */
  pinballOfRequests: number;
  /** The mean squared error of the chances of meeting deadlines, and of the best constant. Null with no deadlines. */
  brier: number | null;
  brierOfConstant: number | null;
}

function meanOf<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + value(item), 0) / Math.max(1, items.length);
}

function pinball(boundMs: number, tookMs: number): number {
  return (tookMs > boundMs ? BOUND * (tookMs - boundMs) : (1 - BOUND) * (boundMs - tookMs)) / 1000;
}

export function scoreForecasts(
  jobs: readonly Job[],
  { waitMs, runMs }: Timings,
  forecasts: Forecasts,
): ForecastScores | null {
  const rows = jobs.flatMap(({ number, limitMs, deadlineMs }) => {
    const tookMs = (waitMs[number] ?? 0) + (runMs[number] ?? 0);
    const [lateMs = 0, chance = 0] = [forecasts.lateMs[number], forecasts.deadlineChance[number]];
    return Number.isNaN(tookMs + lateMs)
      ? []
      : {
          tookMs,
          lateMs,
          limitMs,
          quotedMs: forecasts.quotedMs[number] ?? 0,
          chance,
          met: Number(tookMs <= (deadlineMs ?? 0)),
        };
  });
  if (rows.length === 0) return null;
  const lossOf = (bound: (row: (typeof rows)[number]) => number): number =>
    rounded(meanOf(rows, (row) => pinball(bound(row), row.tookMs)));

  const promised = rows.filter(({ chance }) => !Number.isNaN(chance));
  const rate = meanOf(promised, ({ met }) => met);
  return {
    boundHeld: rounded(
      meanOf(rows, ({ tookMs, lateMs }) => Number(tookMs <= lateMs)),
      4,
    ),
    pinball: lossOf(({ lateMs }) => lateMs),
    pinballOfRequests: lossOf(({ limitMs }) => limitMs),
    pinballOfPlans: lossOf(({ quotedMs }) => quotedMs),
    brier:
      promised.length > 0
        ? rounded(
            meanOf(promised, ({ chance, met }) => (chance - met) ** 2),
            4,
          )
        : null,
    brierOfConstant: promised.length > 0 ? rounded(rate * (1 - rate), 4) : null,
  };
}
