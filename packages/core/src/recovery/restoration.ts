// A site may have run on for weeks after a backup was made. This file makes the backup's records safe to start from.
// The rest is done at that start, by `Context` and `Suspensions`.
import type { SiteId } from '@intertie/protocol';
import type { GuestTables } from '../attempts/guest-table.ts';
import { attemptKey } from '../backend/backend.ts';
import { COUNTERS_KEY, type CounterTables, newCounters, type Stored } from '../context/context.ts';
import type { TableWrite } from '../context/effects.ts';
import { IndexSet } from '../jobs/index-set.ts';
import { hasEnded, type JobId, type JobRecord, jobKey, type Progress, taskKey } from '../jobs/job.ts';
import type { JobArchive, JobTables } from '../jobs/job-table.ts';
import { isEmpty, resultsOf } from '../jobs/launch.ts';
import { mayHaveStarted, type OpenTask } from '../jobs/task.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import { countOpen, type InvitationRecord } from '../joining/invitations.ts';
import type { UserRecord } from '../membership/users.ts';
import type { Drain } from '../sharing/sharing.ts';

/** The outcome shown for a task that was closed by a restore or a roll-back. */
export const LOST_IN_RESTORE = {
  cause: 'vanished',
  detail: 'the site was restored from a backup or a snapshot, and the task may have run since that was made',
} as const;

export interface RestoreOptions {
  self: SiteId;
  backedUpAt: number;
  /** Open jobs that need files which are neither in the backup nor in the spool. */
  lackingFiles: ReadonlySet<JobId>;
  revokeTokens: boolean;
}

/** A summary for the administrator. The counts grow as `writes` is read, and a modular job counts as one job. */
export interface RestorationReport {
  resumedJobs: number;
  cancelledJobs: number;
  lostTasks: number;
  voidInvitations: number;
  suspended: { users: number; partners: number; workers: number };
  /** A drain stays in force, since its reason may still hold. */
  drain?: Drain;
}

type AccessTables = { invitation: InvitationRecord; user: UserRecord; member: unknown; worker: unknown };
type Loaded = CounterTables & AccessTables & GuestTables & JobTables & { drain: Drain };
type Written = CounterTables & GuestTables & JobTables & JobArchive & { user: UserRecord };
type Write = TableWrite<keyof Written, Written[keyof Written]>;

export class Restoration {
  readonly report: RestorationReport;
  readonly #counted = new Set<JobId>();

  constructor(
    private readonly stored: Stored<Loaded>,
    private readonly options: RestoreOptions,
  ) {
    const { invitation, user, member, worker, drain } = stored;
    this.report = {
      resumedJobs: 0,
      cancelledJobs: 0,
      lostTasks: 0,
      voidInvitations: countOpen([...invitation.values()], options.backedUpAt),
      suspended: { users: user.size, partners: member.size, workers: worker.size },
      drain: [...drain.values()][0],
    };
  }

  /** Yields the writes one at a time, since an array may have millions of tasks to close. */
  *writes(): Generator<Write> {
    const { stored, options } = this;
    const counters = stored.counters.get(COUNTERS_KEY) ?? newCounters(0);
    // If the site was restored and backed up again without a start, the date of the first backup is kept.
    yield { table: 'counters', key: COUNTERS_KEY, value: { backedUpAt: options.backedUpAt, ...counters } };
    if (options.revokeTokens)
      for (const [key, { role, account }] of stored.user)
        yield { table: 'user', key, value: { role, account } };
    yield* this.#guests();
    const tasksOf = new Map<JobId, OpenTask[]>([...stored.openJob.values()].map(({ id }) => [id, []]));
    for (const task of stored.openTask.values()) tasksOf.get(task.job)?.push(task);
    // An interactive job cannot resume, since its terminal and its typed input are gone.
    const stuck = [...stored.openJob.values()].filter(
      ({ id, work }) => work.interactive || options.lackingFiles.has(id),
    );
    const stuckTopJobs = new Set(stuck.map(topJobOf));
    for (const [key, record] of stored.openJob) {
      const progress = stored.openProgress.get(key);
      if (progress && !progress.cancelled)
        yield* this.#job(record, progress, tasksOf.get(record.id) ?? [], stuckTopJobs.has(topJobOf(record)));
    }
  }

  *#guests(): Generator<Write> {
    for (const guest of this.stored.guest.values()) {
      const { stage } = guest;
      // Mark the guest as running, so that it is reported as vanished and never as unstarted if it is not found.
      if (stage.kind === 'committed') guest.stage = { ...stage, kind: 'running' };
      // A backup does not include guests' files.
      else if (stage.kind === 'ended' && !isEmpty(resultsOf(stage.outcome)))
        guest.stage = { kind: 'ended', outcome: bareOutcome('result-expired') };
      yield { table: 'guest', key: attemptKey(guest.origin, guest.attempt), value: guest };
    }
  }

  *#job(record: JobRecord, progress: Progress, tasks: OpenTask[], cannotResume: boolean): Generator<Write> {
    if (record.atMostOnce) yield* this.#preventSecondRun(record, progress, tasks);
    else for (const task of tasks) yield this.#markUnconfirmed(task);

    const isOver = hasEnded(progress);
    if (!isOver && !this.#counted.has(topJobOf(record))) {
      this.#counted.add(topJobOf(record));
      this.report[cannotResume ? 'cancelledJobs' : 'resumedJobs']++;
    }
    // The first start closes a cancelled job, and tells the jobs that wait for it.
    if (isOver || cannotResume) {
      count(progress, 'cancelled', progress.total - progress.touched);
      progress.awaits &&= [];
      progress.cancelled = true;
    }
    yield { table: 'openProgress', key: jobKey(record.id), value: progress };
  }

  /** Marks running attempts as unstarted, so that one which its site has forgotten costs no blame and no retry. */
  #markUnconfirmed(task: OpenTask): Write {
    for (const attempt of task.attempts) {
      if (attempt.phase === 'running')
        attempt.phase = attempt.site === this.options.self ? 'queued' : 'committed';
    }
    return { table: 'openTask', key: taskKey(task.job, task.index), value: task };
  }

  /** Even a waiting task may have run since the backup. Only an attempt that its site still holds can give a result. */
  *#preventSecondRun(record: JobRecord, progress: Progress, tasks: OpenTask[]): Generator<Write> {
    for (const task of tasks) {
      const key = taskKey(task.job, task.index);
      const started = task.attempts.find(mayHaveStarted);
      if (started) {
        const attempts = [{ ...started, phase: 'running' as const }];
        yield { table: 'openTask', key, value: { ...task, attempts, restored: true } };
      } else {
        yield { table: 'openTask', key };
        yield this.#markLost(progress, task);
      }
    }
    const indices = new IndexSet(record.indices);
    for (; progress.touched < progress.total; progress.touched++)
      yield this.#markLost(progress, { job: record.id, index: indices.at(progress.touched), history: [] });
  }

  #markLost(progress: Progress, { job, index, history }: Pick<OpenTask, 'job' | 'index' | 'history'>): Write {
    count(progress, 'lost', 1);
    this.report.lostTasks++;
    return { table: 'closedTask', key: taskKey(job, index), value: { job, index, history, state: 'lost' } };
  }
}

function topJobOf({ id, partOf }: JobRecord): JobId {
  return partOf ?? id;
}

function count({ closed, causes }: Progress, state: 'lost' | 'cancelled', tasks: number): void {
  if (tasks === 0) return;
  const cause = state === 'lost' ? LOST_IN_RESTORE.cause : state;
  closed[state] += tasks;
  causes[cause] = (causes[cause] ?? 0) + tasks;
}
