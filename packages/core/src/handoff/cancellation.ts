import type { AttemptTable, TrackedAttempt } from '../attempts/attempt-table.ts';
import type { Outbox } from '../attempts/outbox.ts';
import type { Context } from '../context/context.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { isActive, mayHaveStarted } from '../jobs/task.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import type { Settlement } from './settlement.ts';

/**
 * How long a cancellation waits for hosts to confirm it. This must exceed the grace period that hosts give a task after
 * SIGTERM. A host that misses the cancellation is told when it next reports.
 */
const CONFIRMATION_MS = 20_000;
/** How many further periods a cancellation waits for a task whose results are being fetched. */
const COLLECTING_ROUNDS = 30;

/** Stops a job's tasks wherever they are. It is safe to repeat, and a restart does repeat it. */
export class Cancellation {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly attempts: AttemptTable,
    private readonly settlement: Settlement,
    private readonly outbox: Outbox,
  ) {}

  cancel(job: OpenJob): void {
    this.jobs.markCancelled(job);
    for (const task of [...job.tasks.values()]) {
      for (const entry of this.attempts.of(task)) this.#stop(entry);
      this.settlement.wait(job, task);
    }
    this.#awaitConfirmation(job, COLLECTING_ROUNDS);
  }

  #awaitConfirmation(job: OpenJob, roundsLeft: number): void {
    const timer = `cancel/${job.record.id}`;
    if (job.tasks.size > 0 && !this.context.timers.has(timer))
      this.context.after(timer, CONFIRMATION_MS, () => this.#giveUpOn(job, roundsLeft));
  }

  #stop(entry: TrackedAttempt): void {
    const { key, attempt } = entry;
    if (attempt.site === this.context.settings.self) this.context.emit({ kind: 'stop', key });
    else if (isActive(attempt) && mayHaveStarted(attempt))
      this.outbox.order(attempt.site, 'stop', attempt.id);
    else this.attempts.retire(entry);
  }

  #giveUpOn(job: OpenJob, roundsLeft: number): void {
    for (const task of [...job.tasks.values()]) {
      const [entry] = this.attempts.of(task);
      if (!entry || (entry.collecting && roundsLeft > 0)) continue;
      if (entry.attempt.phase !== 'running') this.settlement.discard(entry);
      else this.settlement.ended(entry, bareOutcome('cancelled', 'the site has yet to confirm the stop'));
    }
    if (roundsLeft > 0) this.#awaitConfirmation(job, roundsLeft - 1);
  }
}
