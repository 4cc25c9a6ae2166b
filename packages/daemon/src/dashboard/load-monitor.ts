import type { LoadInfo, LoadSpan } from '@intertie/api';
import type { SiteQueries } from '@intertie/core';
import { LoadHistory, type LoadReading, READING_EVERY_MS } from './load-history.ts';

/** Samples the site's load for the dashboard's charts, until it is stopped. */
export class LoadMonitor {
  readonly #history = new LoadHistory();
  readonly #timer = setInterval(() => this.#history.add(new Date(), this.#read()), READING_EVERY_MS);

  constructor(private readonly queries: SiteQueries) {}

  report(span: LoadSpan): LoadInfo {
    return { now: { at: new Date().toISOString(), ...this.#read() }, samples: this.#history.over(span) };
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #read(): LoadReading {
    const { cpus, otherCpus, borrowedCpus, tasks, guests } = this.queries.stats();
    return {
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
