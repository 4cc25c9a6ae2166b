import type { AttemptId, DeclineReason, Offer, OfferedTask, Outcome, SiteId, Work } from '@intertie/protocol';
import { asSeenByOrigin, type Guest, START_UNKNOWN, statusOf } from '../attempts/guest.ts';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { Order, Outbox } from '../attempts/outbox.ts';
import type { AuditTrail } from '../audit/trail.ts';
import { attemptKey, type BackendChange, type Launch } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import { inputsOf, isEmpty, launchOf } from '../jobs/launch.ts';
import { bareOutcome, isFailedCopy, isSiteFailure } from '../jobs/verdict.ts';
import { featuresOf } from '../prediction/features.ts';
import type { Sharing } from '../sharing/sharing.ts';
import type { Admission } from './admission.ts';
import type { Favours } from './favours.ts';
import { GuestLeases } from './guest-leases.ts';
import type { OutcomeRecorder } from './outcome-recorder.ts';
import type { RestoreFence } from './restore-fence.ts';

/** A reservation keeps CPUs idle, so it waits for its commit for much less than a lease. */
const MAX_RESERVATION_MS = 30_000;
/** A guest may stay queued for this multiple of the wait that its offer allowed, plus a margin. */
const OVERDUE = { times: 2, plusMs: 5_000 };

/** The host's side of the hand-off: a guest's life from the offer to the release. */
export class Host {
  readonly #leases: GuestLeases;

  constructor(
    private readonly context: Context,
    private readonly guests: GuestTable,
    private readonly admission: Admission,
    private readonly sharing: Sharing,
    private readonly outbox: Outbox,
    private readonly outcomes: OutcomeRecorder,
    private readonly favours: Favours,
    private readonly trail: AuditTrail,
    private readonly restoreFence: RestoreFence,
  ) {
    this.#leases = new GuestLeases(context, guests, {
      report: (guest) => this.#report(guest),
      handBack: (guest) => this.handBack(guest),
    });
    for (const guest of guests.all()) this.#leases.watch(guest.origin);
  }

  /** What the back end must find again after a restart. */
  liveLaunches(): Launch[] {
    return [...this.guests.all()].flatMap(({ origin, stage }) =>
      stage.kind === 'ended' ? [] : [launchOf(this.context.settings, origin, stage.work, stage.task)],
    );
  }

  /** Returns whether any offered attempt was stale: unknown here, and not above the origin's high-water mark. */
  onOffer(origin: SiteId, { work, tasks, leaseMs }: Offer): boolean {
    let anyStale = false;
    this.#leases.setLength(origin, leaseMs);
    const deferral = this.favours.defers(origin) ? 'deferred' : undefined;
    for (const task of tasks) {
      const known = this.guests.get(attemptKey(origin, task.attempt));
      if (known) {
        this.#report(known);
        continue;
      }
      const isNew = this.guests.mark(origin, task.attempt);
      if (isNew) this.restoreFence.onNewOffer(origin, task.attempt);
      else anyStale = true;
      const refusal = isNew ? (this.admission.reasonToDecline(origin, work, task) ?? deferral) : 'not-held';
      if (refusal) this.#decline(origin, task.attempt, refusal);
      else this.#reserve(origin, this.sharing.withChosenTags(origin, work), task);
    }
    return anyStale;
  }

  onOrder(origin: SiteId, order: Order, attempt: AttemptId): void {
    const guest = this.guests.get(attemptKey(origin, attempt));
    if (!guest) {
      // Raise the origin's mark, so that the attempt's offer is declined if it arrives later.
      this.guests.mark(origin, attempt);
      if (order !== 'release') this.#reportUnstarted(origin, attempt, 'not-held');
      return;
    }
    this.#leases.renew(guest);
    if (order === 'commit') {
      this.#commit(guest);
      // Always answer, or the lease would expire while the back end is still looking for a place.
      this.outbox.report(origin, attempt, statusOf(guest) ?? { kind: 'accepted' });
    } else if (guest.stage.kind !== 'ended') {
      if (order === 'release') guest.leaving = { kind: 'released' };
      guest.leaving ??= { kind: 'handed-back' };
      this.context.emit({ kind: 'stop', key: guest.key });
    } else if (order === 'release') this.#forget(guest);
    else this.#report(guest);
  }

  /** Gives a guest that has not started back to its origin. */
  handBack(guest: Guest): void {
    if (guest.stage.kind === 'offered' || guest.stage.kind === 'committed')
      this.#withdraw(guest, { kind: 'handed-back' });
  }

  /** Gives back the guests that have not started, and that need a tag which the rules have since taken from them. */
  enforceTagRules(): void {
    for (const guest of this.guests.all()) {
      const { origin, stage } = guest;
      if (stage.kind !== 'ended' && this.sharing.forbidsTagsOf(origin, stage.work)) this.handBack(guest);
    }
  }

  /** Ends a guest without blaming the task or this site. */
  evict(guest: Guest): void {
    if (guest.stage.kind === 'ended') return;
    if (guest.leaving?.kind !== 'released') guest.leaving = { kind: 'evicted' };
    this.context.emit({ kind: 'stop', key: guest.key });
  }

  /** Ends the guests of a removed member, and tells it so that its tasks need not wait for a lease to expire. */
  removeOrigin(origin: SiteId): void {
    const outcome = bareOutcome('evicted', 'the site has ended the partnership');
    for (const { attempt } of this.guests.ofOrigin(origin).guests) {
      this.onOrder(origin, 'release', attempt);
      this.outbox.report(origin, attempt, { kind: 'ended', ...outcome });
    }
  }

  onConnected(origin: SiteId): void {
    for (const guest of this.guests.ofOrigin(origin).guests) this.#report(guest);
  }

  onFetched(guest: Guest, problem: string | undefined): void {
    if (guest.stage.kind !== 'committed' || guest.leaving) return;
    if (problem === undefined) this.#letStart(guest, guest.stage.task);
    else this.#withdraw(guest, { kind: 'failed', outcome: bareOutcome('staging-failed', problem) });
  }

  onBackend(guest: Guest, change: BackendChange): void {
    const { stage } = guest;
    if (stage.kind === 'ended') return;
    if (change.kind === 'ended') this.#end(guest, stage.work, asSeenByOrigin(guest, change.outcome));
    else if (change.kind === 'started') {
      this.context.timers.clear(`reservation/${guest.key}`);
      this.trail.guestStarted(guest);
      this.guests.advance(guest, { kind: 'running', work: stage.work, task: stage.task });
      this.#report(guest);
    } else if (change.kind === 'placed') {
      guest.placed = true;
      if (stage.kind === 'offered') this.#awaitCommit(guest);
      this.#prepare(guest);
      this.#report(guest);
    } else this.#onDropped(guest, stage.work);
  }

  /** The back end no longer holds the guest, and knows of no start. */
  #onDropped(guest: Guest, work: Work): void {
    if (guest.stage.kind === 'running') this.#end(guest, work, bareOutcome('vanished'));
    else if (guest.leaving?.kind === 'failed') this.#end(guest, work, guest.leaving.outcome);
    else {
      this.guests.ofOrigin(guest.origin).usage.countStart(-1);
      this.#forget(guest);
      this.#reportUnstarted(guest.origin, guest.attempt, guest.placed ? 'handed-back' : 'busy');
    }
  }

  /** Declining promises that the attempt never started. If we may have lost that record, report an unknown start. */
  #reportUnstarted(origin: SiteId, attempt: AttemptId, reason: DeclineReason): void {
    if (this.restoreFence.mayHaveRun(origin, attempt))
      this.outbox.report(origin, attempt, { kind: 'ended', ...START_UNKNOWN });
    else this.#decline(origin, attempt, reason);
  }

  #reserve(origin: SiteId, work: Work, offered: OfferedTask): void {
    const capMs = this.admission.termsFor(origin).maxTimeMs;
    // An origin of the first release omits `atMostOnce`, but never offers such a task as committed.
    const task = { ...offered, capMs, atMostOnce: offered.atMostOnce ?? !offered.committed };
    this.guests.ofOrigin(origin).usage.countStart(1);
    const guest = this.guests.add({ origin, attempt: task.attempt, stage: { kind: 'offered', work, task } });
    const launch = launchOf(this.context.settings, origin, work, task);
    this.context.emit({ kind: 'reserve', launch, startWithinMs: task.startWithinMs });
    this.#leases.watch(origin);
    if (task.committed) this.#commit(guest);
  }

  /** The timeout starts once the guest has its place, which can take a while on a batch system. */
  #awaitCommit(guest: Guest): void {
    const timeoutMs = Math.min(this.guests.ofOrigin(guest.origin).leaseMs, MAX_RESERVATION_MS);
    this.context.after(`reservation/${guest.key}`, timeoutMs, () =>
      this.#withdraw(guest, { kind: 'handed-back' }),
    );
  }

  #commit(guest: Guest): void {
    if (guest.stage.kind !== 'offered' || guest.leaving) return;
    this.context.timers.clear(`reservation/${guest.key}`);
    this.trail.guestCommitted(guest, guest.stage.work, guest.stage.task);
    this.guests.advance(guest, { kind: 'committed', work: guest.stage.work, task: guest.stage.task });
    this.#prepare(guest);
  }

  /** Inputs are fetched only once the back end has placed the guest. A guest with no inputs may start at once. */
  #prepare(guest: Guest): void {
    const { key, stage, origin, attempt } = guest;
    if (stage.kind !== 'committed' || guest.prepared || guest.leaving) return;
    const fileRefs = inputsOf(stage.work, stage.task);
    if (isEmpty(fileRefs)) this.#letStart(guest, stage.task);
    else if (!guest.placed) return;
    else
      this.context.emit({
        kind: 'fetch',
        transfer: { key, from: origin, attempt, purpose: 'inputs', fileRefs },
      });
    guest.prepared = true;
  }

  /** A guest that then waits in the queue far longer than its offer allowed is handed back, to start elsewhere. */
  #letStart(guest: Guest, { startWithinMs }: OfferedTask): void {
    this.context.emit({ kind: 'commit', key: guest.key });
    if (startWithinMs === 0) return;
    this.context.after(`reservation/${guest.key}`, OVERDUE.times * startWithinMs + OVERDUE.plusMs, () =>
      this.handBack(guest),
    );
  }

  #withdraw(guest: Guest, leaving: Guest['leaving']): void {
    guest.leaving ??= leaving;
    this.context.emit({ kind: 'withdraw', key: guest.key });
  }

  #end(guest: Guest, work: Work, outcome: Outcome): void {
    const { origin, attempt } = guest;
    const ranMs =
      outcome.runtimeMs || (guest.stage.kind === 'running' ? this.context.nowMs - guest.startedAtMs : 0);
    // Missing inputs may be the origin's fault, and an origin must not be able to lower our own rating.
    if (guest.leaving?.kind !== 'failed' && !isFailedCopy(work, outcome))
      this.outcomes.observe(featuresOf(work, true), this.context.settings.self, outcome, ranMs);
    if (!isSiteFailure(outcome)) this.favours.add(origin, 'givenCpuMs', work.needs.cpus * ranMs);
    this.trail.guestEnded(guest, outcome, ranMs);
    this.context.notify({ kind: 'guest-ended', attempt, origin, owner: work.owner, cause: outcome.cause });
    if (guest.leaving?.kind === 'released') {
      this.#forget(guest);
      return;
    }
    this.guests.advance(guest, { kind: 'ended', outcome });
    this.#leases.watch(origin);
    this.#report(guest);
  }

  #forget(guest: Guest): void {
    const { key } = guest;
    this.context.timers.clear(`reservation/${key}`);
    if (guest.prepared && guest.stage.kind === 'committed') this.context.emit({ kind: 'abandon-fetch', key });
    this.context.emit({ kind: 'forget', key });
    this.trail.guestLeft(guest);
    this.guests.remove(guest);
  }

  #report(guest: Guest): void {
    const status = statusOf(guest);
    if (status) this.outbox.report(guest.origin, guest.attempt, status);
  }

  #decline(origin: SiteId, attempt: AttemptId, reason: DeclineReason): void {
    this.outbox.report(origin, attempt, { kind: 'declined', reason });
  }
}
