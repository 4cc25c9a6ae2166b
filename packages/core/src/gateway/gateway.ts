import type { PeerMessage, SiteId } from '@intertie/protocol';
import { Administration } from '../administration/administration.ts';
import type { AttemptKey, BackendUpdate, Capacity } from '../backend/backend.ts';
import type { Settings } from '../config/settings.ts';
import { Context } from '../context/context.ts';
import type { Batch } from '../context/effects.ts';
import type { JobId, JobSpec, TaskInputs } from '../jobs/job.ts';
import type { ResultTotals } from '../jobs/result-totals.ts';
import type { Invitations } from '../joining/invitations.ts';
import { Suspensions } from '../joining/suspensions.ts';
import type { Links } from '../links/links.ts';
import type { Members } from '../membership/members.ts';
import type { Users } from '../membership/users.ts';
import type { Workers } from '../membership/workers.ts';
import type { ModularSpec } from '../modular/modular-job.ts';
import { ModularJobs } from '../modular/modular-jobs.ts';
import { View } from '../queries/job-queries.ts';
import { HeardVersions } from '../recovery/heard-versions.ts';
import { RollbackDetector } from '../recovery/rollback-detector.ts';
import { Retention } from '../retention/retention.ts';
import { Uploads } from '../retention/uploads.ts';
import { IdempotencyKeys } from '../submission/idempotency-keys.ts';
import type { Random } from '../util/random.ts';
import { assemble, type Modules } from './assembly.ts';
import type { Event, Instant } from './events.ts';
import { DEFAULT_STRATEGIES, type Strategies } from './strategies.ts';
import type { OpenRecords } from './tables.ts';

export interface Start {
  settings: Settings;
  random: Random;
  now: Instant;
  stored: OpenRecords;
  capacity: Capacity;
  strategies?: Strategies;
}

export type Submitted = { kind: 'accepted'; job: JobId } | { kind: 'refused'; reason: string };

/** A suspended member may only speak of itself, or make an offer, which is declined. */
const HEARD_WHILE_SUSPENDED: PeerMessage['kind'][] = ['hello', 'terms', 'advert', 'heard', 'offer'];

/** One site's decisions. It only routes: each module owns its state and its records. */
export class Gateway {
  readonly view: View;
  readonly administration: Administration;
  readonly members: Members;
  readonly links: Pick<Links, 'keepsAll' | 'allows' | 'isOnStandby'>;
  readonly users: Users;
  readonly idempotencyKeys: IdempotencyKeys;
  readonly workers: Workers;
  readonly invitations: Invitations;
  readonly suspensions: Suspensions;
  readonly modular: ModularJobs;
  readonly results: ResultTotals;
  readonly retention: Retention;
  readonly uploads: Uploads;
  readonly rollbacks: RollbackDetector;
  readonly #heard: HeardVersions;
  readonly #modules: Modules;

  constructor({ settings, random, now, stored, capacity, strategies = DEFAULT_STRATEGIES }: Start) {
    this.#modules = assemble(new Context(settings, random, now, stored), stored, capacity, strategies);
    const { context, members, users, workers, invitations, jobs, guests, home, host, cancellation } =
      this.#modules;
    this.view = new View(this.#modules);
    this.modular = new ModularJobs(this.#modules, this.view);
    this.administration = new Administration(this.#modules);
    this.members = members;
    this.links = this.#modules.links;
    this.users = users;
    this.idempotencyKeys = new IdempotencyKeys(context, stored);
    this.workers = workers;
    this.invitations = invitations;
    this.results = this.#modules.results;
    this.retention = new Retention(context, this.results);
    this.uploads = new Uploads(context, stored);
    this.suspensions = new Suspensions(this.#modules);
    if (context.isFirstStartAfterRestore) this.suspensions.suspendAll();
    this.rollbacks = new RollbackDetector(this.#modules, this.suspensions, stored);
    this.#heard = new HeardVersions(context, guests, stored);

    const uncollected = [...guests.all()].filter(({ stage }) => stage.kind === 'ended').map(({ key }) => key);
    context.emit({ kind: 'recover', live: [...home.liveLaunches(), ...host.liveLaunches()], uncollected });
    for (const job of jobs.all()) if (job.progress.cancelled) cancellation.cancel(job);
    this.administration.finishInterrupted();
  }

  advanceTo(now: Instant): void {
    const { context } = this.#modules;
    context.now = now;
    context.timers.fireDue(now.monotonicMs);
  }

  handle(event: Event): void {
    switch (event.kind) {
      case 'wake':
        break;
      case 'connected':
      case 'disconnected':
      case 'called':
      case 'dial-failed':
        if (this.members.get(event.site)) this.#onLink(event);
        break;
      case 'message':
        if (this.members.get(event.from)) this.#onMessage(event.from, event.message);
        break;
      case 'backend':
        this.#onBackend(event.update);
        break;
      case 'disk':
        this.administration.onDisk(event.status);
        break;
      case 'tasks-read':
        this.#modules.rechecker.onRead(event.job, event.tasks);
        break;
      case 'fetched':
        this.#onFetched(event.key, event.problem);
    }
  }

  submit(spec: JobSpec, taskInputs: TaskInputs[] = []): Submitted {
    const reason = this.view.reasonToRefuse(spec, taskInputs);
    if (reason) return { kind: 'refused', reason };
    return {
      kind: 'accepted',
      job: this.#modules.jobs.add(spec, taskInputs),
    };
  }

  submitModular(spec: ModularSpec): Submitted {
    const reason = this.modular.reasonToRefuse(spec);
    return reason ? { kind: 'refused', reason } : { kind: 'accepted', job: this.modular.add(spec) };
  }

  /** Does nothing to a job that has ended. */
  cancel(id: JobId): void {
    const job = this.#modules.jobs.get(id);
    if (job) this.#modules.cancellation.cancel(job);
  }

  /** Placement waits until now, so that a burst of events costs one round. */
  takeBatch(): Batch {
    const { context, jobs, peers, placer, estimator, outbox, site, introductions, links } = this.#modules;
    introductions.flush();
    links.review();
    const changed = jobs.takeChanged();
    placer.round(changed, peers.takeNews());
    for (const job of changed) {
      estimator.onChange(job);
      this.#modules.rechecker.onChange(job);
      context.notify({ kind: 'job-changed', job: job.record.id });
      if (job.isDueInputs) context.notify({ kind: 'inputs-due', job: job.record.id });
    }
    // The changes that the round itself made call for no further round.
    jobs.takeChanged();
    links.review();
    outbox.flush(
      () => site.load(),
      (to) => this.members.isSuspended(to),
    );
    this.rollbacks.review();
    this.#heard.flush();
    return context.takeBatch();
  }

  #onLink(event: Extract<Event, { site: SiteId }>): void {
    const { links } = this.#modules;
    if (event.kind === 'called') links.onCalled(event.site);
    else if (event.kind === 'dial-failed') links.onDialFailed(event.site, event.absence);
    else if (event.kind === 'disconnected') links.onDisconnected(event.site);
    else if (links.onConnected(event.site)) this.#greet(event.site);
  }

  #greet(site: SiteId): void {
    const { links, peers, terms, advertiser, introductions, origin, host } = this.#modules;
    if (this.members.isSuspended(site)) {
      terms.greet(site);
      return;
    }
    peers.setConnected(site, true, !links.keepsAll);
    if (!links.keepsAll && links.upCount === 1) advertiser.rejoin();
    // First, so that a site that was rolled back learns of that before it acts on the rest.
    this.#heard.greet(site);
    // Before the advert, which would otherwise draw offers that the terms forbid.
    terms.greet(site);
    advertiser.greet(site);
    // A long list of members is not worth sending over every passing link.
    if (links.keepsAll || links.isNeighbour(site) || !peers.get(site).profile) introductions.greet(site);
    origin.onConnected(site);
    host.onConnected(site);
  }

  #onMessage(from: SiteId, message: PeerMessage): void {
    const { peers, predictor, reputation, failures, origin, host, introductions, placer, links } =
      this.#modules;
    if (this.members.isSuspended(from) && !HEARD_WHILE_SUSPENDED.includes(message.kind)) return;
    this.#heard.note(from, message);
    switch (message.kind) {
      case 'hello':
        this.members.moved(from, message.addresses);
        links.onHello(from, message.relays === true);
        break;
      case 'terms':
        if (peers.hearTerms(from, message)) placer.reconsiderAll();
        break;
      case 'introductions':
        introductions.hear(from, message.members);
        break;
      case 'heard':
        this.rollbacks.onHeard(from, message);
        break;
      case 'advert':
        if (!peers.hearAdvert(from, message)) {
          this.#heard.remind(from);
          break;
        }
        predictor.hear(from, message.runtimes);
        failures.declare(from, message.failureRates);
        break;
      case 'ratings':
        reputation.hear(from, message);
        break;
      case 'offer':
        links.onUsed(from);
        if (host.onOffer(from, message)) this.#heard.remind(from);
        break;
      case 'report':
        links.onUsed(from);
        peers.hearLoad(from, message.load);
        for (const status of message.statuses) {
          this.rollbacks.onAttempt(from, status.attempt);
          origin.onStatus(from, status, message.load.version);
        }
        break;
      default:
        links.onUsed(from);
        for (const attempt of message.attempts) host.onOrder(from, message.kind, attempt);
    }
  }

  #onBackend({ changes, capacity }: BackendUpdate): void {
    const { context, site, failures, advertiser, terms, attempts, guests, home, host } = this.#modules;
    const hadClasses = site.capacity.nodeClasses;
    if (site.update(capacity)) advertiser.changed('advert');
    if (capacity.nodeClasses !== hadClasses) {
      failures.declare(context.settings.self, site.failureRates);
      terms.review();
    }
    for (const change of changes) {
      const entry = attempts.get(change.key);
      const guest = guests.get(change.key);
      if (entry) home.onBackend(entry, change);
      else if (guest) host.onBackend(guest, change);
    }
  }

  #onFetched(key: AttemptKey, problem: string | undefined): void {
    const { attempts, guests, origin, host } = this.#modules;
    const entry = attempts.get(key);
    const guest = guests.get(key);
    if (entry) origin.onFetched(entry, problem);
    else if (guest) host.onFetched(guest, problem);
  }
}
