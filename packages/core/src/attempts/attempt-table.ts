import type { Outcome, SiteId } from '@intertie/protocol';
import { type AttemptKey, attemptKey } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import type { Decision } from '../jobs/decision.ts';
import type { JobTable, LiveAttempt } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { Attempt, OpenTask, Phase } from '../jobs/task.ts';
import { getOrCreate } from '../util/collections.ts';
import type { Outbox } from './outbox.ts';

/** An attempt of one of our tasks. The extra fields are kept in memory only. */
export interface TrackedAttempt extends LiveAttempt {
  key: AttemptKey;
  /** Heartbeats since the host last reported on this attempt. */
  missedBeats: number;
  /** The outcome that its host reported, while its files are still being fetched. */
  collecting?: Outcome;
  /** The host's promised start time. It is cleared once the host's punctuality has been rated. */
  dueAtMs?: number;
  /** When it was offered. Set only if it waits for no queue and few files, so that its delay is the site's start delay. */
  sentAtMs?: number;
}

/** Our attempts at one site. */
export class SiteAttempts {
  readonly entries = new Set<TrackedAttempt>();
  /** Attempts that the site has not acknowledged yet, so its latest gaps do not account for them. */
  readonly unanswered = new Set<TrackedAttempt>();
  /** Attempts that are bringing a job's shared sets to the site in a long transfer. */
  readonly sendingInputs = new Set<TrackedAttempt>();
  /** How many tasks each user has waiting in the back end. Only the home site has such tasks. */
  readonly queuedByOwner = new Map<string, number>();
  queuedOwners = 0;
  /** The runtime of the latest attempt that ended there. */
  runtimeMs = Infinity;
  /** The CPUs of all the attempts that the site holds. */
  cpus = 0;
  readonly #inPhase: Record<Phase, number> = {
    queued: 0,
    offered: 0,
    reserved: 0,
    committed: 0,
    running: 0,
    abandoned: 0,
  };

  get running(): number {
    return this.#inPhase.running;
  }

  get unstarted(): number {
    return this.held - this.running;
  }

  get held(): number {
    return this.entries.size - this.#inPhase.abandoned;
  }

  count({ job, attempt }: LiveAttempt, change: 1 | -1): void {
    this.#inPhase[attempt.phase] += change;
    if (attempt.phase !== 'abandoned') this.cpus += change * job.record.work.needs.cpus;
    if (attempt.phase !== 'queued') return;
    const { owner } = job.record.work;
    const before = this.queuedByOwner.get(owner) ?? 0;
    this.queuedByOwner.set(owner, before + change);
    this.queuedOwners += Math.sign(before + change) - Math.sign(before);
  }
}

const NO_ATTEMPTS = new SiteAttempts();

/** Every live attempt of our own tasks, by key and by site. All changes to them pass through here. */
export class AttemptTable {
  readonly #entries = new Map<AttemptKey, TrackedAttempt>();
  readonly #bySite = new Map<SiteId, SiteAttempts>();

  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly outbox: Outbox,
    /** Called with 1 when an attempt enters a phase, and with -1 when it leaves one. */
    private readonly onPhase: (live: LiveAttempt, change: 1 | -1) => void,
    private readonly onStart: (started: LiveAttempt) => void,
  ) {
    for (const live of jobs.liveAttempts()) this.#enter(live);
  }

  get(key: AttemptKey): TrackedAttempt | undefined {
    return this.#entries.get(key);
  }

  /** Returns undefined unless we sent exactly this attempt to `site`. */
  find(site: SiteId, id: Attempt['id']): TrackedAttempt | undefined {
    const entry = this.#entries.get(attemptKey(this.context.settings.self, id));
    return entry?.attempt.site === site && entry.task.job === id.job && entry.task.index === id.task
      ? entry
      : undefined;
  }

  of(task: OpenTask): TrackedAttempt[] {
    return task.attempts.map(({ site, id }) => this.find(site, id)).filter((entry) => entry !== undefined);
  }

  at(site: SiteId): SiteAttempts {
    return getOrCreate(this.#bySite, site, () => new SiteAttempts());
  }

  /** Like `at`, but read-only. It adds no entry, since most members never hold a task of ours. */
  peek(site: SiteId): SiteAttempts {
    return this.#bySite.get(site) ?? NO_ATTEMPTS;
  }

  sites(): Iterable<SiteId> {
    return this.#bySite.keys();
  }

  begin(job: OpenJob, task: OpenTask, site: SiteId, phase: Phase, decision: Decision): TrackedAttempt {
    const attempt = { id: this.context.epochs.nextAttempt(task.job, task.index), site, phase, decision };
    task.attempts.push(attempt);
    const entry = this.#enter({ job, task, attempt });
    this.at(site).unanswered.add(entry);
    this.jobs.save(job, task);
    return entry;
  }

  advance(entry: TrackedAttempt, phase: Phase): void {
    const { job, task, attempt } = entry;
    if (attempt.phase === phase) return;
    const atSite = this.at(attempt.site);
    this.#count(entry, -1);
    attempt.phase = phase;
    this.#count(entry, 1);
    if (phase === 'running' || phase === 'abandoned') atSite.sendingInputs.delete(entry);
    if (phase === 'running') {
      attempt.startedAt ??= this.context.now.wallMs;
      this.onStart(entry);
    }
    this.jobs.save(job, task);
  }

  /** Drops an attempt that its site no longer holds. The caller saves or closes the task. */
  remove(entry: TrackedAttempt): void {
    const { key, task, attempt } = entry;
    const atSite = this.at(attempt.site);
    if (entry.collecting) this.context.emit({ kind: 'abandon-fetch', key });
    atSite.entries.delete(entry);
    atSite.unanswered.delete(entry);
    atSite.sendingInputs.delete(entry);
    this.#count(entry, -1);
    this.#entries.delete(key);
    task.attempts = task.attempts.filter((other) => other !== attempt);
  }

  /** Removes the attempt, and tells its site to stop it and to delete its files. */
  retire(entry: TrackedAttempt): void {
    const { key, attempt } = entry;
    this.remove(entry);
    if (attempt.site === this.context.settings.self) {
      this.context.emit({ kind: 'stop', key });
      this.context.emit({ kind: 'forget', key });
    } else this.outbox.order(attempt.site, 'release', attempt.id);
  }

  #enter({ job, task, attempt }: LiveAttempt): TrackedAttempt {
    const key = attemptKey(this.context.settings.self, attempt.id);
    const entry: TrackedAttempt = {
      job,
      task,
      attempt,
      key,
      missedBeats: 0,
      collecting: undefined,
      sentAtMs: undefined,
    };
    const atSite = this.at(attempt.site);
    this.#entries.set(entry.key, entry);
    atSite.entries.add(entry);
    this.#count(entry, 1);
    return entry;
  }

  #count(entry: TrackedAttempt, change: 1 | -1): void {
    this.at(entry.attempt.site).count(entry, change);
    this.onPhase(entry, change);
  }
}
