import type { Context } from '../driver/context.ts';
import type { JobBook } from '../jobs/job-book.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { isActive, mayHaveStarted } from '../jobs/task.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import type { Entry, Ledger } from './ledger.ts';
import type { Outbox } from './outbox.ts';
import type { Settlement } from './settlement.ts';

/**
 * How long a cancel waits for hosts to confirm it, which must outlast the grace that they give a task after SIGTERM.
 * A host that misses it is told when next heard.
 */
const CONFIRMATION_MS = 20_000;
/** How many times more it waits for a task whose files are on their way. */
const COLLECTING_ROUNDS = 30;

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
    this.#awaitConfirmation(job, COLLECTING_ROUNDS);
  }

  #awaitConfirmation(job: OpenJob, roundsLeft: number): void {
    const timer = `cancel/${job.record.id}`;
    if (job.tasks.size > 0 && !this.context.timers.has(timer))
      this.context.after(timer, CONFIRMATION_MS, () => this.#giveUpOn(job, roundsLeft));
  }

  #stop(entry: Entry): void {
    const { key, attempt } = entry;
    if (attempt.site === this.context.settings.self) this.context.emit({ kind: 'stop', key });
    else if (isActive(attempt) && mayHaveStarted(attempt))
      this.outbox.order(attempt.site, 'stop', attempt.id);
    else this.ledger.retire(entry);
  }

  #giveUpOn(job: OpenJob, roundsLeft: number): void {
    for (const task of [...job.tasks.values()]) {
      const [entry] = this.ledger.of(task);
      if (!entry || (entry.collecting && roundsLeft > 0)) continue;
      if (entry.attempt.phase !== 'running') this.settlement.discard(entry);
      else this.settlement.ended(entry, bareOutcome('cancelled', 'the site has yet to confirm the stop'));
    }
    if (roundsLeft > 0) this.#awaitConfirmation(job, roundsLeft - 1);
  }
}
