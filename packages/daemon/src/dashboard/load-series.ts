import type { LoadSample } from '@intertie/api';
import { meanBy } from 'es-toolkit';

export const READING_EVERY_MS = 2_000;
const SAMPLES_PER_SPAN = 300;

/** The site's load over one span of time. Each sample is the mean of some readings, so a longer span is coarser. */
export class LoadSeries {
  readonly samples: LoadSample[] = [];
  readonly #pending: LoadSample[] = [];

  constructor(private readonly spanMs: number) {}

  /** Call this every READING_EVERY_MS, because the length of a sample is counted in readings. */
  add(reading: LoadSample): void {
    if (this.#pending.push(reading) < this.spanMs / SAMPLES_PER_SPAN / READING_EVERY_MS) return;
    const readings = this.#pending.splice(0);
    const { at, ...means } = reading;
    for (const field of Object.keys(means) as (keyof typeof means)[])
      means[field] = Number(meanBy(readings, (each) => each[field]).toFixed(2));
    if (this.samples.push({ at, ...means }) > SAMPLES_PER_SPAN) this.samples.shift();
  }
}
