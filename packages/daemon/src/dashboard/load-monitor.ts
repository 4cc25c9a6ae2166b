import type { LoadInfo, LoadSample, LoadSpan } from '@intertie/api';
import { DAY_MS, HOUR_MS, type SiteQueries } from '@intertie/core';
import { LoadSeries, READING_EVERY_MS } from './load-series.ts';

/** Samples the site's load for the dashboard's charts, until it is stopped. */
export class LoadMonitor {
  readonly #series = {
    '10m': new LoadSeries(600_000),
    '1h': new LoadSeries(HOUR_MS),
    '24h': new LoadSeries(DAY_MS),
  };
  readonly #timer = setInterval(() => {
    const reading = this.#read();
    for (const series of Object.values(this.#series)) series.add(reading);
  }, READING_EVERY_MS);

  constructor(private readonly queries: SiteQueries) {}

  report(span: LoadSpan): LoadInfo {
    return { now: this.#read(), samples: this.#series[span].samples };
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #read(): LoadSample {
    const { cpus, otherCpus, borrowedCpus, tasks, guests } = this.queries.stats();
    return {
      at: new Date().toISOString(),
      cpus: cpus.total,
      ownCpus: cpus.local,
      guestCpus: cpus.guests,
      otherCpus,
      borrowedCpus,
      runningTasks: tasks.running,
      runningGuests: guests.running,
      waitingTasks: tasks.waiting,
    };
  }
}
