import type { AttemptId, OfferedTask, Outcome, SiteId, Work } from '@intertie/protocol';
import type { AttemptTable, TrackedAttempt } from '../attempts/attempt-table.ts';
import type { Guest } from '../attempts/guest.ts';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { PrefetchKind } from '../attempts/prefetch-requests.ts';
import { type AttemptKey, attemptKey } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import type { StoredMap } from '../context/stored-map.ts';
import { isSiteFailure } from '../jobs/verdict.ts';
import type { Members } from '../membership/members.ts';
import { type AuditEntry, auditKeys, boundedCommand, type Ending, type OpenAuditEntry } from './entry.ts';
import { Usage, type UsageArchive } from './usage.ts';

/** An attempt that failed through a site's fault counts as nobody's usage, as in `Favours`. */
function endingOf(outcome: Outcome, ranMs: number): Ending {
  const { cause, exitCode } = outcome;
  return { cause, exitCode, ranMs: isSiteFailure(outcome) ? undefined : Math.round(ranMs) };
}

function withoutUsage(cause: Ending['cause']): Ending {
  return { cause, exitCode: undefined, ranMs: undefined };
}

export type AuditArchive = {
  audit: AuditEntry;
  /** Maps an attempt to its key in `audit`. */
  auditIndex: string;
};

/**
 * Records who ran what, and where. A guest's entry is stored with its commit, before the guest can start. Our own
 * attempts get an entry only when they end, since their task records hold the same facts until then.
 */
export class AuditTrail {
  /** These guests were committed before the gateway started. A power cut may have lost the record that they ran. */
  readonly #guestsFromEarlierRun: Set<string>;
  readonly #usage: Usage;

  constructor(
    private readonly context: Context<AuditArchive & UsageArchive>,
    private readonly members: Members,
    private readonly attempts: AttemptTable,
    guests: GuestTable,
    private readonly openGuests: StoredMap<OpenAuditEntry>,
    /** Called with each entry of what a partner was given of ours. */
    private readonly onReceived: (entry: AuditEntry) => void,
  ) {
    this.#guestsFromEarlierRun = new Set(this.openGuests.keys());
    this.#usage = new Usage(context);
    // An entry can outlive its guest, for example after a restore from a backup.
    for (const { key } of openGuests.values())
      if (!guests.get(key)) this.#closeGuest(key, withoutUsage('vanished'));
  }

  /** The committed guests, and our own attempts that are running or whose host may be fetching their files. */
  underWay(): OpenAuditEntry[] {
    const own = [...this.attempts.sites()].flatMap((site) => [...this.attempts.at(site).entries]);
    const begun = own.filter(({ attempt }) => attempt.phase === 'running' || attempt.phase === 'committed');
    return [...this.openGuests.values(), ...begun.map((entry) => this.#describeOwn(entry))];
  }

  guestCommitted({ key, origin, attempt }: Guest, work: Work, task: OfferedTask): void {
    this.openGuests.set(key, {
      key,
      direction: 'given',
      site: origin,
      siteName: this.members.nameOf(origin),
      user: work.owner,
      job: attempt.job,
      task: attempt.task,
      command: boundedCommand(work, attempt.task, task),
      cpus: work.needs.cpus,
      gpus: work.needs.gpus,
      placedAt: this.context.now.wallMs,
      startedAt: undefined,
    });
  }

  guestStarted({ key }: Guest): void {
    const entry = this.openGuests.get(key);
    if (!entry || entry.startedAt !== undefined) return;
    entry.startedAt = this.context.now.wallMs;
    this.openGuests.set(key, entry);
  }

  guestEnded({ key }: Guest, outcome: Outcome, ranMs: number): void {
    this.#closeGuest(key, endingOf(outcome, ranMs));
  }

  /** A guest that was declined for lack of room brought no files and ran nothing, so it leaves no entry. */
  guestLeft({ key, placed }: Guest): void {
    if (placed || this.#guestsFromEarlierRun.has(key)) this.#closeGuest(key, withoutUsage('handed-back'));
    else this.#takeGuest(key);
  }

  /** An abandoned attempt whose result arrives after all gets two entries. */
  ownEnded(entry: TrackedAttempt, outcome: Outcome, ranMs: number): void {
    this.#close(this.#describeOwn(entry), endingOf(outcome, ranMs));
  }

  /** The attempt leaves with no known start. If it was committed, its host may still have fetched the files. */
  ownLeft(entry: TrackedAttempt): void {
    if (entry.attempt.phase === 'committed')
      this.#close(this.#describeOwn(entry), withoutUsage('handed-back'));
  }

  /** The entry is stored before the request leaves, so it stands even if no task ever follows the files. */
  prefetchRequested(id: AttemptId, user: string, site: SiteId, kind: PrefetchKind): void {
    const entry: OpenAuditEntry = {
      key: attemptKey(this.context.settings.self, id),
      direction: 'received',
      site,
      siteName: this.members.nameOf(site),
      user,
      job: id.job,
      task: id.task,
      command: [],
      cpus: 0,
      gpus: 0,
      placedAt: this.context.now.wallMs,
      startedAt: undefined,
    };
    this.#close(entry, withoutUsage(kind === 'check' ? 'files-listed' : 'files-sent'));
  }

  #describeOwn({ key, job, task, attempt }: TrackedAttempt): OpenAuditEntry {
    const { work } = job.record;
    return {
      key,
      direction: attempt.site === this.context.settings.self ? 'local' : 'received',
      site: attempt.site,
      siteName: this.members.nameOf(attempt.site),
      user: work.owner,
      job: task.job,
      task: task.index,
      command: boundedCommand(work, task.index, job.inputsOf(task.index)),
      cpus: work.needs.cpus,
      gpus: work.needs.gpus,
      placedAt: attempt.decision.at,
      startedAt: attempt.startedAt,
    };
  }

  #takeGuest(key: AttemptKey): OpenAuditEntry | undefined {
    const entry = this.openGuests.get(key);
    if (!entry) return undefined;
    this.openGuests.delete(key);
    this.#guestsFromEarlierRun.delete(key);
    return entry;
  }

  #closeGuest(key: AttemptKey, ending: Ending): void {
    const entry = this.#takeGuest(key);
    if (entry) this.#close(entry, ending);
  }

  #close(open: OpenAuditEntry, ending: Ending): void {
    const { now, uptimeMs } = this.context;
    const entry = Object.assign(open, ending, { endedAt: now.wallMs, endedAtUptimeMs: uptimeMs });
    const { byTime, byAttempt } = auditKeys(entry);
    this.context.put('audit', byTime, entry);
    this.context.put('auditIndex', byAttempt, byTime);
    if (entry.ranMs !== undefined) this.#usage.add(entry, entry.ranMs);
    if (entry.direction === 'received') this.onReceived(entry);
  }
}
