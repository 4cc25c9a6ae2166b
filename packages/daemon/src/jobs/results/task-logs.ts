import type { LogInfo } from '@intertie/api';
import {
  attemptKey,
  CAUSE_FACTS,
  decidingAttempt,
  type FileAccess,
  type JobQueries,
  runningAttempt,
} from '@intertie/core';
import type { LogStream, SiteBackend } from '@intertie/execution';
import type { SiteId } from '@intertie/protocol';
import type { FileClient } from '../../network/file-client.ts';
import type { JobReader } from '../../store/job-reader.ts';
import type { Caller } from '../../users/caller.ts';
import type { SiteNames } from '../describe/job.ts';
import { findTask, type TaskRef } from '../lookup.ts';
import type { Content, ResultFiles } from './result-files.ts';

type Log = LogInfo & { content: Content };

/** Reads a task's log: from the spool once the attempt has ended, and until then from wherever it runs. */
export class TaskLogs {
  constructor(
    private readonly self: SiteId,
    private readonly reader: JobReader,
    private readonly results: ResultFiles,
    private readonly backend: SiteBackend,
    private readonly partnerFiles: FileClient,
    private readonly queries: JobQueries,
    private readonly attempts: FileAccess,
    private readonly names: SiteNames,
  ) {}

  /** Reads the log of the running attempt, or else of the attempt that decided the task, or else of the last one. */
  async read(
    caller: Caller,
    ref: TaskRef & { stream: LogStream },
    from: { attempt?: number; offset: number },
  ): Promise<Log> {
    const { task: stored } = await findTask(this.reader, caller, ref);
    if (stored.kind === 'untouched')
      return { attempt: null, site: null, final: stored.cancelled, content: [] };
    const final = stored.kind === 'closed';
    const attempt =
      (final ? decidingAttempt(stored.task) : runningAttempt(stored.task)) ?? stored.task.history.at(-1);
    if (!attempt) return { attempt: null, site: null, final, content: [] };

    const { id, site } = attempt;
    const empty = { attempt: id.serial, site: this.names.nameOf(site), final, content: [] };
    const unreadable = (why: string): Log => ({
      ...empty,
      problem: `Site ${empty.site} ${why}, so the log cannot be read.`,
    });
    const offset = (from.attempt ?? id.serial) === id.serial ? from.offset : 0;
    if ('outcome' in attempt) {
      const { [ref.stream]: log, cause, runtimeMs } = attempt.outcome;
      if (log) return { ...empty, content: await this.results.read(attempt, log, offset) };
      const wasLost = CAUSE_FACTS[cause].blame === 'site' && runtimeMs === 0;
      if (!wasLost) return empty;
      return unreadable(cause === 'host-silent' ? 'stopped answering' : 'returned nothing of this attempt');
    }
    if (this.queries.isAway(site)) return unreadable('is not connected');
    const key = attemptKey(this.self, id);
    const reading =
      site === this.self
        ? this.backend.readLog(key, ref.stream, offset)
        : this.partnerFiles.tail(site, { attempt: id }, ref.stream, offset).then(({ data }) => data);
    return reading.then(
      (data) => ({ ...empty, content: [data] }),
      // If the attempt has just ended, nothing is wrong: its whole log arrives with the result.
      () => (this.attempts.isLive(key) ? unreadable('does not answer for this task just now') : empty),
    );
  }
}
