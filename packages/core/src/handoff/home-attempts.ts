import type { AttemptTable, TrackedAttempt } from '../attempts/attempt-table.ts';
import type { BackendChange, Launch } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import type { Decision } from '../jobs/decision.ts';
import { launchOf } from '../jobs/launch.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { mayHaveStarted, type OpenTask } from '../jobs/task.ts';
import { expectedMs, type Predictor } from '../prediction/predictor.ts';
import type { Sharing } from '../sharing/sharing.ts';
import type { Origin } from './origin.ts';
import type { Settlement } from './settlement.ts';

export class HomeAttempts {
  constructor(
    private readonly context: Context,
    private readonly attempts: AttemptTable,
    private readonly settlement: Settlement,
    private readonly origin: Origin,
    private readonly predictor: Predictor,
    private readonly sharing: Sharing,
  ) {}

  /** What the back end must find again after a restart. */
  liveLaunches(): Launch[] {
    return [...this.attempts.at(this.context.settings.self).entries].map((entry) => this.#launchOf(entry));
  }

  queue(job: OpenJob, task: OpenTask, decision: Decision): void {
    const entry = this.attempts.begin(job, task, this.context.settings.self, 'queued', decision);
    this.context.emit({ kind: 'submit', launch: this.#launchOf(entry) });
  }

  /** Takes back every task that has not started, so that it can go elsewhere. */
  withdrawQueued(): void {
    for (const { key, attempt } of this.attempts.at(this.context.settings.self).entries)
      if (attempt.phase === 'queued') this.context.emit({ kind: 'withdraw', key });
  }

  onBackend(entry: TrackedAttempt, change: BackendChange): void {
    const { task } = entry;
    this.attempts.at(this.context.settings.self).unanswered.delete(entry);
    if (change.kind === 'started' || change.kind === 'ended') {
      for (const other of this.attempts.of(task)) {
        if (other !== entry && !mayHaveStarted(other.attempt)) this.attempts.retire(other);
      }
      this.attempts.advance(entry, 'running');
      if (change.kind === 'ended') this.settlement.ended(entry, change.outcome);
      return;
    }
    if (change.kind === 'dropped') this.settlement.dropped(entry);
    this.origin.transfer(task);
  }

  #launchOf({ job, task, attempt }: TrackedAttempt): Launch {
    const { settings } = this.context;
    const work = this.sharing.withChosenTags(settings.self, job.record.work);
    return launchOf(settings, settings.self, work, {
      ...job.inputsOf(task.index),
      attempt: attempt.id,
      atMostOnce: job.record.atMostOnce,
      expectedMs: expectedMs(this.predictor.predict(job.features, settings.self)),
    });
  }
}
