import { sumBy } from 'es-toolkit';
import type { StoredMap } from '../context/stored-map.ts';
import type { JobRecord, Progress } from './job.ts';
import { fileRefBytes, resultsOf } from './launch.ts';
import type { ClosedTask, OpenTask, PastAttempt } from './task.ts';

/** The size of each user's stored outputs and logs. A total changes in the same batch as the tasks that it counts. */
export class ResultTotals {
  constructor(private readonly byUser: StoredMap<{ bytes: number }>) {}

  users(): string[] {
    return [...this.byUser.keys()];
  }

  bytesOf(user: string): number {
    return this.byUser.get(user)?.bytes ?? 0;
  }

  /** Adds a task that is being closed. All its attempts count, since the files of all are kept. */
  charge({ work }: JobRecord, progress: Progress, { history }: OpenTask): void {
    const bytes = resultBytesOf(history);
    if (bytes === 0) return;
    progress.resultBytes = (progress.resultBytes ?? 0) + bytes;
    this.#add(work.owner, bytes);
  }

  /** Subtracts a task that is being reopened. After a restore, the job's total may be less than its tasks' sizes. */
  refund({ work }: JobRecord, progress: Progress, { history }: ClosedTask): void {
    const { resultBytes = 0 } = progress;
    const bytes = Math.min(resultBytesOf(history), resultBytes);
    if (bytes === 0) return;
    progress.resultBytes = resultBytes - bytes;
    this.#add(work.owner, -bytes);
  }

  release({ work }: JobRecord, { resultBytes }: Progress): void {
    if (resultBytes) this.#add(work.owner, -resultBytes);
  }

  #add(user: string, bytes: number): void {
    const total = { bytes: this.bytesOf(user) + bytes };
    if (total.bytes > 0) this.byUser.set(user, total);
    else this.byUser.delete(user);
  }
}

function resultBytesOf(history: readonly PastAttempt[]): number {
  return sumBy(history, ({ outcome }) => fileRefBytes(resultsOf(outcome)));
}
