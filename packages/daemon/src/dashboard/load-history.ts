import type { LoadInfo, LoadSample, LoadSpan } from '@intertie/api';
import { DAY_MS, HOUR_MS } from '@intertie/core';

export type LoadReading = Omit<LoadInfo['now'], 'at'>;

export const READING_EVERY_MS = 2_000;
const SAMPLES_PER_SPAN = 300;

/** The samples of one span. Each is the mean of a fixed number of readings. */
class Series {
  readonly samples: LoadSample[] = [];
  readonly #readingsPerSample: number;
  #pending: LoadReading[] = [];

  constructor(spanMs: number) {
    this.#readingsPerSample = spanMs / SAMPLES_PER_SPAN / READING_EVERY_MS;
  }

  add(at: string, reading: LoadReading): void {
    if (this.#pending.push(reading) < this.#readingsPerSample) return;
    const sample = { at, ...reading };
    for (const field of Object.keys(reading) as (keyof LoadReading)[]) {
      const sum = this.#pending.reduce((all, each) => all + each[field], 0);
      sample[field] = Number((sum / this.#pending.length).toFixed(2));
    }
    this.#pending = [];
    if (this.samples.push(sample) > SAMPLES_PER_SPAN) this.samples.shift();
  }
}

/** The site's load since the daemon started, for a day at most. A longer span has coarser samples. */
export class LoadHistory {
  readonly #series: Record<LoadSpan, Series> = {
    '10m': new Series(600_000),
    '1h': new Series(HOUR_MS),
    '24h': new Series(DAY_MS),
  };

  /** Must be called every READING_EVERY_MS. */
  add(at: Date, reading: LoadReading): void {
    for (const series of Object.values(this.#series)) series.add(at.toISOString(), reading);
  }

  over(span: LoadSpan): LoadSample[] {
    return this.#series[span].samples;
  }
}
