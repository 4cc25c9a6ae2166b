import type { Context } from '../context/context.ts';
import type { JobId } from '../context/numbering.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { ClosedTask } from '../jobs/task.ts';
import type { Settlement } from './settlement.ts';
import type { Verifier } from './verifier.ts';

/** Bounds both the size of one read and the number of reopened tasks that wait in memory. */
export const RECHECK_PAGE_TASKS = 500;
const READ_AGAIN_MS = 10_000;

/**
 * Under --verify, reopens the closed tasks whose results rest only on a site that was later outvoted ("caught"). Closed
 * tasks are not in memory, so they are read from the store a page at a time. The position reached is stored with the
 * job's progress, and keeps the job open.
 */
export class Rechecker {
  /** Maps each job with a read in progress to the number of sites that had been caught when the read began. */
  readonly #reading = new Map<JobId, number>();

  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly verifier: Verifier,
    private readonly settlement: Settlement,
  ) {}

  onChange(job: OpenJob): void {
    const { id } = job.record;
    const { recheckFrom, caught = [] } = job.progress;
    if (recheckFrom === undefined || this.#reading.has(id)) return;
    if (job.tasks.size - job.placed >= RECHECK_PAGE_TASKS) return;
    this.#reading.set(id, caught.length);
    this.context.emit({
      kind: 'read-tasks',
      page: { job: id, fromIndex: recheckFrom, limit: RECHECK_PAGE_TASKS },
    });
  }

  /** `tasks` is undefined if the store could not be read. */
  onRead(id: JobId, tasks: readonly ClosedTask[] | undefined): void {
    const caughtBefore = this.#reading.get(id);
    this.#reading.delete(id);
    const job = this.jobs.get(id);
    if (!job || caughtBefore === undefined) return;
    if (!tasks) this.context.after(`recheck/${id}`, READ_AGAIN_MS, () => this.onChange(job));
    // Another site was caught meanwhile, so the search has begun again.
    else if (caughtBefore !== job.progress.caught?.length) this.onChange(job);
    else this.#reopenDoubted(job, tasks);
  }

  #reopenDoubted(job: OpenJob, tasks: readonly ClosedTask[]): void {
    const caughtBefore = job.progress.caught?.length;
    for (const task of tasks) if (this.verifier.doubts(job, task)) this.settlement.reopen(job, task);
    if (caughtBefore !== job.progress.caught?.length) return;
    const last = tasks.length < RECHECK_PAGE_TASKS ? undefined : tasks.at(-1);
    this.jobs.recheckFrom(job, last && last.index + 1);
  }
}
