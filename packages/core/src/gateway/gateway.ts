import type { Batch } from '../context/effects.ts';
import type { JobId, JobSpec, TaskInputs } from '../jobs/job.ts';
import type { ModularSpec } from '../modular/modular-job.ts';
import type { Instant } from '../util/clock.ts';
import type { Event } from './events.ts';
import { Modules } from './modules.ts';
import type { Write } from './tables.ts';

export type Submitted = { kind: 'accepted'; job: JobId } | { kind: 'refused'; reason: string };

/**
 * All the decisions of one site. Events and requests go in, and batches of writes and effects come out. Call a method
 * that changes anything, here or on a module, through `Driver.request`, which stores the change.
 */
export class Gateway extends Modules {
  advanceTo(now: Instant): void {
    this.context.now = now;
    this.context.timers.fireDue(now.monotonicMs);
  }

  handle(event: Event): void {
    switch (event.kind) {
      case 'wake':
        break;
      case 'backend':
        this.attemptRouter.onBackend(event.update);
        break;
      case 'disk':
        this.administration.onDisk(event.status);
        break;
      case 'tasks-read':
        this.rechecker.onRead(event.job, event.tasks);
        break;
      case 'fetched':
        this.attemptRouter.onFetched(event.key, event.problem, event.missingBytes);
        break;
      case 'sent':
        this.delays.observeSent(event.to, event.bytes, event.ms);
        break;
      default:
        this.peerRouter.handle(event);
    }
  }

  submit(spec: JobSpec, taskInputs: TaskInputs[] = []): Submitted {
    const reason = this.validator.reasonToRefuse(spec, taskInputs);
    return reason ? { kind: 'refused', reason } : { kind: 'accepted', job: this.jobs.add(spec, taskInputs) };
  }

  submitModular(spec: ModularSpec): Submitted {
    const reason = this.modular.reasonToRefuse(spec);
    return reason ? { kind: 'refused', reason } : { kind: 'accepted', job: this.modular.add(spec) };
  }

  /** Does nothing to a job that has ended. */
  cancel(id: JobId): void {
    const job = this.jobs.get(id);
    if (job) this.cancellation.cancel(job);
  }

  /** Whether the events so far have changed a stored record. The end of the batch may change more. */
  get hasWrites(): boolean {
    return this.context.hasWrites();
  }

  takeBatch(): Batch<Write> {
    this.endOfBatch.run();
    return this.context.takeBatch() as Batch<Write>;
  }
}
