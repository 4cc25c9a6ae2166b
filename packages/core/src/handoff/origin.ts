import type { AttemptStatus, DeclineReason, OfferedTask, Outcome, SiteId, Version } from '@intertie/protocol';
import type { AttemptTable, TrackedAttempt } from '../attempts/attempt-table.ts';
import { START_UNKNOWN } from '../attempts/guest.ts';
import type { Outbox } from '../attempts/outbox.ts';
import type { Context } from '../context/context.ts';
import { incarnationOf } from '../context/epochs.ts';
import { CAUSE_FACTS } from '../jobs/causes.ts';
import type { Decision } from '../jobs/decision.ts';
import { fileRefBytes, isEmpty, patternsOf, resultsOf } from '../jobs/launch.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { isActive, mayHaveStarted, type OpenTask } from '../jobs/task.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import type { TransferModel } from '../matching/transfer-model.ts';
import type { Members } from '../membership/members.ts';
import type { PeerDelays } from '../prediction/peer-delays.ts';
import { inTermsOf } from '../resources/tags.ts';
import type { PeerTable } from '../sites/peer-table.ts';
import { auditMs, BEATS_PER_LEASE, beatMs } from './lease.ts';
import type { OutcomeRecorder } from './outcome-recorder.ts';
import type { Settlement } from './settlement.ts';

/** An uncommitted offer cannot have started, so it is given up long before a lease would end. */
const OFFER_TIMEOUT_BEATS = 2;
/** A start is late after the offer's allowed wait, plus this many expected staging times, plus the slack. */
const LATE = { stagings: 3, slackMs: 60_000 };
/** With this many bytes to fetch, a task's delay says more about the link than about its host. */
const LARGE_TRANSFER_BYTES = 8 * 2 ** 20;

type Timing = Pick<OfferedTask, 'expectedMs' | 'startWithinMs'>;

/** The origin's side of the hand-off: our attempts at other sites. */
export class Origin {
  constructor(
    private readonly context: Context,
    private readonly attempts: AttemptTable,
    private readonly settlement: Settlement,
    private readonly outbox: Outbox,
    private readonly peers: PeerTable,
    private readonly outcomes: OutcomeRecorder,
    private readonly delays: PeerDelays,
    private readonly transfers: TransferModel,
    private readonly members: Members,
  ) {
    for (const site of attempts.sites()) if (site !== context.settings.self) this.#scheduleBeat(site);
  }

  /**
   * Offer and commit normally go in one message, with two exceptions. A task that waits at home keeps its place there
   * until the host has reserved one. An at-most-once task could not be placed again if its offer were lost, which
   * happens when the host closes a link that seems idle. A host that has reserved a place keeps the link open.
   */
  offer(job: OpenJob, task: OpenTask, host: SiteId, timing: Timing, decision: Decision): void {
    const committed = !task.attempts.some(isActive) && !job.record.atMostOnce;
    const entry = this.attempts.begin(job, task, host, committed ? 'committed' : 'offered', decision);
    const { attempt } = entry;
    job.hasLeftHome = true;
    const { stagingMs = 0, transfer } = decision.candidates[0] ?? {};
    const { nowMs } = this.context;
    const isLarge = (transfer?.bytes ?? 0) >= LARGE_TRANSFER_BYTES;
    entry.dueAtMs = isLarge
      ? Infinity
      : nowMs + timing.startWithinMs + LATE.stagings * stagingMs + LATE.slackMs;
    if (timing.startWithinMs === 0 && !isLarge) entry.sentAtMs = nowMs;
    if (this.transfers.shared(job, host).state !== 'ready') {
      this.attempts.at(host).sendingInputs.add(entry);
      this.peers.caches.noteSending(host, job.record.work);
    }
    this.outbox.offer(host, inTermsOf(this.peers.get(host).profile, job.record.work), {
      attempt: attempt.id,
      ...job.inputsOf(task.index),
      ...timing,
      committed,
      atMostOnce: committed ? undefined : job.record.atMostOnce,
    });
    this.#scheduleBeat(host);
  }

  /** Moves a reserved task: it is first withdrawn from the home back end, and only then committed to its host. */
  transfer(task: OpenTask): void {
    const entries = this.attempts.of(task);
    const reserved = entries.find((entry) => entry.attempt.phase === 'reserved');
    const queued = entries.find((entry) => entry.attempt.phase === 'queued');
    if (!reserved) return;
    if (queued) {
      this.context.emit({ kind: 'withdraw', key: queued.key });
      return;
    }
    reserved.missedBeats = 0;
    this.attempts.advance(reserved, 'committed');
    this.outbox.order(reserved.attempt.site, 'commit', reserved.attempt.id);
  }

  /** Handles one status from a host's report. `version` is the report's version. */
  onStatus(host: SiteId, { attempt: id, state }: AttemptStatus, version: Version): void {
    const entry = this.attempts.find(host, id);
    if (!entry) {
      if (state.kind !== 'declined') this.outbox.order(host, 'release', id);
      return;
    }
    const { phase } = entry.attempt;
    const firstAnswer = this.attempts.at(host).unanswered.delete(entry);
    if (firstAnswer && state.kind !== 'declined') this.peers.accepted(host);

    if (this.#mustNotRunAgain(entry, state, version)) this.settlement.ended(entry, START_UNKNOWN);
    else if (state.kind === 'declined') this.#onDeclined(entry, state.reason);
    else if (state.kind === 'ended' && state.noStartRecorded) this.#onDeclined(entry, 'not-held');
    else if (state.kind === 'reserved' && phase === 'offered') {
      if (entry.job.record.atMostOnce) entry.attempt.reservedBy = incarnationOf(version);
      this.attempts.advance(entry, 'reserved');
      this.transfer(entry.task);
    } else if (phase === 'offered' || phase === 'reserved') {
      // The attempt was never committed, so any other status that the host claims for it cannot count.
      if (state.kind !== 'reserved') this.settlement.discard(entry);
    } else if (state.kind === 'reserved' || state.kind === 'accepted') {
      entry.missedBeats = 0;
      if (phase === 'abandoned') this.settlement.discard(entry);
    } else {
      entry.missedBeats = 0;
      this.#noteSetsHeld(entry, state);
      this.#started(entry);
      if (state.kind === 'ended') this.#collect(entry, state);
    }
  }

  onFetched(entry: TrackedAttempt, problem: string | undefined): void {
    const outcome = entry.collecting;
    if (!outcome) return;
    entry.collecting = undefined;
    // The host now holds one task fewer of ours, so it may be allowed another.
    this.peers.reconsider(entry.attempt.site);
    this.settlement.ended(entry, problem === undefined ? outcome : bareOutcome('bad-result', problem));
  }

  onConnected(host: SiteId): void {
    for (const entry of this.attempts.at(host).entries) this.#repeatOrder(entry);
  }

  onDisconnected(host: SiteId): void {
    for (const entry of this.attempts.at(host).entries) {
      if (!mayHaveStarted(entry.attempt)) this.settlement.discard(entry);
    }
    this.#scheduleBeat(host);
  }

  /** Gives up all attempts at a host that was removed from the members, since it will never report again. */
  onRemoved(host: SiteId): void {
    for (const entry of this.attempts.at(host).entries) {
      if (isActive(entry.attempt) && mayHaveStarted(entry.attempt))
        this.settlement.ended(entry, bareOutcome('host-silent', 'the site was removed from our members'));
      else this.settlement.discard(entry);
    }
  }

  /**
   * Whether a host says that an at-most-once task did not start, and we cannot rely on that. A restarted host may have
   * lost the record of a start. After our own restart, we may have lost the record of a run and its release.
   */
  #mustNotRunAgain(
    { job, task, attempt }: TrackedAttempt,
    state: AttemptStatus['state'],
    version: Version,
  ): boolean {
    if (!job.record.atMostOnce || !mayHaveStarted(attempt)) return false;
    const hostRestarted = attempt.reservedBy !== incarnationOf(version);
    if (state.kind === 'ended') {
      const failedBeforeStart = CAUSE_FACTS[state.cause].blame === 'site-before-start';
      return state.noStartRecorded === true || (failedBeforeStart && hostRestarted);
    }
    if (state.kind !== 'declined') return false;
    const mayBeReleased = state.reason === 'not-held' && attempt.id.epoch !== this.context.epochs.current;
    return hostRestarted || mayBeReleased || task.restored === true;
  }

  #onDeclined(entry: TrackedAttempt, reason: DeclineReason): void {
    const { job, attempt } = entry;
    const host = attempt.site;
    if (attempt.phase !== 'abandoned' && !job.progress.cancelled) {
      if (reason === 'over-quota') this.peers.declinedInputs(host, job.inputBytes);
      else this.peers.declined(host, reason);
      if (reason === 'busy' || reason === 'handed-back') this.#ratePunctuality(entry, false);
    }
    // Every other reason refuses the offer itself, and a host fetches files only for a guest that it has placed.
    this.settlement.dropped(entry, reason === 'handed-back' || reason === 'not-held');
  }

  /** A host keeps the sets of a task that runs, so it has them at both the start and the end. */
  #noteSetsHeld(entry: TrackedAttempt, state: AttemptStatus['state']): void {
    const host = entry.attempt.site;
    if (entry.job.inputBytes === 0) return;
    if (state.kind === 'ended' && state.cause !== 'completed' && entry.attempt.phase !== 'running') return;
    // The new sets may have pushed others out of the host's cache.
    if (this.attempts.at(host).sendingInputs.has(entry)) this.peers.caches.doubt(host);
    this.peers.caches.note(host, entry.job.record.work);
  }

  /** An abandoned attempt becomes the task's attempt again, unless another attempt may have started meanwhile. */
  #started(entry: TrackedAttempt): void {
    const { attempt, task } = entry;
    if (attempt.phase === 'abandoned') {
      const rivals = this.attempts.of(task).filter((other) => isActive(other.attempt));
      if (rivals.some((rival) => mayHaveStarted(rival.attempt))) return;
      for (const rival of rivals) this.attempts.retire(rival);
      task.history = task.history.filter((past) => past.id.serial !== attempt.id.serial);
      this.#scheduleBeat(attempt.site);
    }
    this.#ratePunctuality(entry, true);
    this.attempts.advance(entry, 'running');
  }

  #ratePunctuality(entry: TrackedAttempt, started: boolean): void {
    if (entry.dueAtMs === undefined) return;
    this.outcomes.rate(entry.attempt.site, 'punctual', started && this.context.nowMs <= entry.dueAtMs);
    entry.dueAtMs = undefined;
  }

  /** Settles the attempt, once any outputs and logs have been fetched. */
  #collect(
    entry: TrackedAttempt,
    { cause, exitCode, detail, runtimeMs, outputs, stdout, stderr, nodeInDoubt, missingLibc }: Outcome,
  ): void {
    const outcome = { cause, exitCode, detail, runtimeMs, outputs, stdout, stderr, nodeInDoubt, missingLibc };
    const { key, attempt, job, task } = entry;
    const { work } = job.record;
    const fileRefs = resultsOf(outcome);
    const complete = outcome.cause === 'completed';
    const { sentAtMs } = entry;
    this.attempts.at(attempt.site).runtimeMs = runtimeMs;
    if (complete && sentAtMs !== undefined)
      this.delays.observeStart(attempt.site, this.context.nowMs - sentAtMs - runtimeMs);
    entry.sentAtMs = undefined;
    if (complete && work.outputs.length > 0 && !outcome.outputs) {
      this.settlement.ended(entry, bareOutcome('bad-result', 'success was reported without the outputs'));
    } else if (fileRefBytes(fileRefs) > this.context.settings.resultBytes) {
      this.settlement.ended(
        entry,
        bareOutcome('disk-limit', "its results are more than its own site's limit"),
      );
    } else if (isEmpty(fileRefs)) this.settlement.ended(entry, outcome);
    else if (!entry.collecting) {
      entry.collecting = outcome;
      const asked = { patterns: patternsOf(work, task.index, job.inputsOf(task.index)), complete };
      this.context.emit({
        kind: 'fetch',
        transfer: { key, from: attempt.site, attempt: attempt.id, purpose: 'results', fileRefs, asked },
      });
    }
  }

  /** Repeats the last order, which both renews the lease and asks for the attempt's status. */
  #repeatOrder({ job, attempt }: TrackedAttempt): void {
    if (!isActive(attempt) || !mayHaveStarted(attempt)) return;
    this.outbox.order(attempt.site, job.progress.cancelled ? 'stop' : 'commit', attempt.id);
  }

  #scheduleBeat(host: SiteId): void {
    const timer = `host/${host}`;
    if (this.context.timers.has(timer) || this.attempts.at(host).held === 0) return;
    this.context.after(timer, beatMs(this.context.settings.leaseMs), () => {
      if (this.#beat(host, false)) this.#scheduleBeat(host);
      else this.#planAudit(host);
    });
  }

  #planAudit(host: SiteId): void {
    const timer = `audit/${host}`;
    if (this.context.timers.has(timer) || this.attempts.at(host).held === 0) return;
    this.context.after(timer, auditMs(this.context.settings.leaseMs), () => {
      if (this.#beat(host, true)) this.#scheduleBeat(host);
    });
  }

  /** Counts a beat for each attempt at the host, and asks for it or gives it up. Returns whether any awaits an answer. */
  #beat(host: SiteId, isAudit: boolean): boolean {
    // We ignore a suspended host's reports, so its silence must count against neither the task nor the host.
    if (this.members.isSuspended(host)) return true;
    const atSite = this.attempts.at(host);
    const skipsRunning = !isAudit && this.peers.get(host).connected;
    let awaited = false;
    let expired = false;
    for (const entry of atSite.entries) {
      const { attempt, missedBeats, collecting } = entry;
      if (
        !isActive(attempt) ||
        (skipsRunning && attempt.phase === 'running' && missedBeats === 0 && !collecting)
      )
        continue;
      awaited = true;
      // An audit only starts the count of missed beats. Adding to a running count would cut the lease short.
      if (isAudit && missedBeats > 0) continue;
      entry.missedBeats++;
      if (!mayHaveStarted(entry.attempt)) {
        if (entry.missedBeats < OFFER_TIMEOUT_BEATS) continue;
        this.peers.declined(host, 'unspecified');
        this.settlement.discard(entry);
      } else if (entry.missedBeats > BEATS_PER_LEASE) {
        expired = true;
        atSite.unanswered.delete(entry);
        this.settlement.abandon(entry);
      } else this.#repeatOrder(entry);
    }
    if (expired) {
      this.outcomes.rate(host, 'finishes', false);
      this.peers.onLeaseExpired(host);
    }
    return awaited;
  }
}
