import type { Context } from '../driver/context.ts';
import type { JobBook } from '../jobs/job-book.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { isActive, mayHaveStarted } from '../jobs/task.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import type { Entry, Ledger } from './ledger.ts';
import type { Outbox } from './outbox.ts';
import type { Settlement } from './settlement.ts';

/** How long a cancel waits for hosts to confirm it and send the logs. A host that misses it is told when next heard. */
const CONFIRMATION_MS = 10_000;

/** Ends a job's work wherever it is. Safe to repeat, as a restart does. */
export class Cancellation {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobBook,
    private readonly ledger: Ledger,
    private readonly settlement: Settlement,
    private readonly outbox: Outbox,
  ) {}

  cancel(job: OpenJob): void {
    this.jobs.markCancelled(job);
    for (const task of [...job.tasks.values()]) {
      for (const entry of this.ledger.of(task)) this.#stop(entry);
      this.settlement.wait(job, task);
    }
    if (job.tasks.size === 0) return;
    const timer = `cancel/${job.record.id}`;
    if (!this.context.timers.has(timer))
      this.context.after(timer, CONFIRMATION_MS, () => this.#giveUpOn(job));
  }

  #stop(entry: Entry): void {
    const { key, attempt } = entry;
    if (attempt.site === this.context.settings.self) this.context.emit({ kind: 'stop', key });
    else if (isActive(attempt) && mayHaveStarted(attempt))
      this.outbox.order(attempt.site, 'stop', attempt.id);
    else this.ledger.retire(entry);
  }

  #giveUpOn(job: OpenJob): void {
    for (const task of [...job.tasks.values()]) {
      const [entry] = this.ledger.of(task);
      if (!entry) continue;
      if (entry.attempt.phase !== 'running') this.settlement.discard(entry);
      else this.settlement.ended(entry, bareOutcome('cancelled', 'the site has yet to confirm the stop'));
    }
  }
}
