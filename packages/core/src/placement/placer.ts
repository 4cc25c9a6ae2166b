import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Estimator } from '../estimates/estimator.ts';
import type { HomeAttempts } from '../handoff/home-attempts.ts';
import type { Origin } from '../handoff/origin.ts';
import {
  type Decision,
  MAX_LISTED,
  type Obstacle,
  type RuledOut,
  recordDecision,
  type Shortlist,
} from '../jobs/decision.ts';
import type { OpenJob, PlacementGroup } from '../jobs/open-job.ts';
import type { OpenTask } from '../jobs/task.ts';
import type { Availability } from '../matching/availability.ts';
import type { Forecaster, SiteOption } from '../matching/forecaster.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import { usableCpus } from '../resources/match.ts';
import type { HomeSite } from '../sites/home-site.ts';
import { choose, MAX_WEIGHED } from './choose.ts';
import type { GroupOrders } from './group-orders.ts';
import type { HomeQueueLimit } from './home-queue-limit.ts';
import type { LinkPlanner } from './link-planner.ts';
import { PREFETCH_OBSTACLES, type PrefetchPlanner } from './prefetch-planner.ts';
import type { Reservations } from './reservations.ts';
import { GROUPS_PER_ROUND, WaitingGroups } from './waiting-groups.ts';

/** The pause between the rounds that work through a long queue. */
const ROUND_PAUSE_MS = 50;
/** A task that chose to wait at home draws again after this share of its expected wait. */
const RETRY_SHARE = 0.05;
/** A transfer that is not worth its time is weighed again after this share of that time. */
const TRANSFER_RETRY_SHARE = 0.25;
/** This many queued tasks for each slot keep the back end busy, without letting a sweep block later jobs. */
const QUEUED_PER_SLOT = 2;

/** Obstacles that can go away without any event that would trigger placement. */
const TRANSIENT_OBSTACLES: readonly Obstacle[] = ['distrusted', 'unproven', 'unreliable', 'less-reliable'];

/** Obstacles that a free slot would not remove. */
const OBSTACLES_DESPITE_ROOM: readonly Obstacle[] = ['too-far', 'slow-transfer', 'time-cap', 'over-quota'];

export interface PlacementPolicy {
  choose: typeof choose;
  /** Whether to look for a site for the group's next task. */
  mayPlace(group: PlacementGroup): boolean;
}

/** By default every waiting task may be placed, so one that is already queued at home may still move. */
export const DEFAULT_PLACEMENT: PlacementPolicy = { choose, mayPlace: () => true };

/** Decides which waiting tasks go to which sites, whenever the tasks or the sites have changed. */
export class Placer {
  readonly #waiting: WaitingGroups;
  /** Groups to try again at `#retryAtMs`, even if no site has changed. */
  #retrying = new Set<PlacementGroup>();
  #retryAtMs = Infinity;
  /** Groups that are due to be tried again, and that no round has reached yet. */
  #due: PlacementGroup[] = [];

  constructor(
    private readonly context: Context,
    private readonly site: HomeSite,
    private readonly homeQueue: HomeQueueLimit,
    private readonly matchmaker: Matchmaker,
    private readonly availability: Availability,
    private readonly forecaster: Forecaster,
    private readonly estimator: Estimator,
    private readonly home: HomeAttempts,
    private readonly origin: Origin,
    private readonly linkPlanner: LinkPlanner,
    private readonly prefetchPlanner: PrefetchPlanner,
    private readonly orders: GroupOrders,
    private readonly reservations: Reservations,
    private readonly policy: PlacementPolicy,
  ) {
    this.#waiting = new WaitingGroups(context);
  }

  get hasWaiting(): boolean {
    return this.#waiting.size + this.#due.length > 0;
  }

  /** Tries every waiting task again, after a change of rules, terms or members. */
  reconsiderAll(): void {
    for (const group of this.#waiting.all()) this.#retrying.add(group);
    this.#retryAtMs = this.context.nowMs;
  }

  /** Runs once in each batch, with the jobs and the sites that have changed. */
  round(changed: readonly OpenJob[], changedSites: readonly SiteId[]): void {
    if (changed.length === 0 && !this.hasWaiting) return;
    this.availability.newRound();
    this.reservations.forgetPlans();
    this.homeQueue.retryBlocked((group) => this.#place(group));
    if (changedSites.length > 0) this.#onSitesChanged(changedSites);
    this.#retry();
    // After a restart every job counts as changed. Spread them over rounds, so that the gateway stays responsive.
    for (const [position, job] of changed.entries()) {
      if (position >= GROUPS_PER_ROUND) this.#due.push(...job.groups);
      else for (const group of job.groups) this.#place(group);
    }
    if (this.#due.length > 0 || this.context.nowMs >= this.#retryAtMs)
      // An empty timer is enough, because placement runs after every batch of events.
      this.context.after('place-the-rest', ROUND_PAUSE_MS, () => undefined);
  }

  #retry(): void {
    const { nowMs } = this.context;
    if (this.#due.length === 0 && nowMs >= this.#retryAtMs) {
      this.#retryAtMs = Infinity;
      this.#due = this.orders.overall.sorted([...this.#retrying]);
      this.#retrying = new Set();
    }
    if (this.#due.length === 0) return;
    this.orders.overall.visitInTurn(this.#due.splice(0, GROUPS_PER_ROUND), (group) => this.#placeNext(group));
  }

  /** Tries again only the groups that could use one of the changed sites. */
  #onSitesChanged(changedSites: readonly SiteId[]): void {
    const { availability, matchmaker } = this;
    // When a site becomes unreachable, a task may have to accept the sites that it was avoiding.
    const anyLost = changedSites.some((site) => !matchmaker.isReachable(site));
    let open = changedSites.filter((site) => !availability.obstacleAt(site));
    if (open.length === 0 && !anyLost) return;
    const mayMove = (group: PlacementGroup): boolean => {
      for (const site of open)
        if (availability.mayHaveRoom(group, site) && !group.distrustedSites.includes(site)) return true;
      return anyLost;
    };

    const groups = this.#waiting.nextToScan(anyLost);
    for (const group of groups) for (const site of open) this.reservations.consider(group, site);
    const [first] = open;
    const order = first && open.length === 1 ? this.orders.at(first) : this.orders.overall;
    order.visitInTurn(groups.filter(mayMove), (group) => {
      if (!mayMove(group)) return false;
      const wantsMore = this.#placeNext(group, anyLost ? undefined : open);
      open = open.filter((site) => !availability.obstacleAt(site));
      return wantsMore;
    });
  }

  #place(group: PlacementGroup): void {
    while (this.#placeNext(group));
  }

  /** Returns whether to go on to the group's next task. `changedSites` are the sites that prompted this try. */
  #placeNext(group: PlacementGroup, changedSites?: readonly SiteId[]): boolean {
    this.#retrying.delete(group);
    if (!this.policy.mayPlace(group)) {
      this.#waiting.delete(group);
      return false;
    }
    const tryNext = group.movable > 0 && this.#decide(group, this.matchmaker.shortlist(group), changedSites);
    if (group.movable > 0) {
      this.#waiting.add(group);
      return tryNext;
    }
    this.#waiting.delete(group);
    this.homeQueue.forget(group);
    return false;
  }

  /** Decides for the group's next task. Returns whether to go on to the one after it. */
  #decide(group: PlacementGroup, shortlist: Shortlist, changedSites?: readonly SiteId[]): boolean {
    group.isPartnerOnly = shortlist.sites[0] !== this.context.settings.self;
    const { home, peers, ruledOut, unlinked, unready } = this.#options(group, shortlist, changedSites);
    const { job } = group;
    if (!group.lastDecision && job.progress.touched === 0 && !job.record.after) {
      const later = unready.map(({ site }) => this.forecaster.at(group, site));
      this.estimator.onFirstPlacement(job, [...(home ? [home] : []), ...peers, ...later]);
    }
    const { ground, ranking } = this.policy.choose(home, peers, this.context.random);
    const decision = recordDecision(
      this.context.now.wallMs,
      ground,
      ranking,
      ruledOut,
      shortlist.sites.length + shortlist.ruledOut.length,
    );
    group.lastDecision = decision;

    const host = peers.find((option) => option.forecast.site === ranking[0]?.site);
    if (host) {
      this.#forward(group, host, decision);
      return true;
    }
    if (!home?.idle) group.stalledSinceMs ??= this.context.nowMs;
    if (this.prefetchPlanner.prepare(group, unready)) return true;
    for (const { obstacle, transfer } of ruledOut)
      if (obstacle === 'slow-transfer' && transfer) this.#retryIn(group, TRANSFER_RETRY_SHARE * transfer.ms);
    if (!home?.idle) for (const { forecast } of peers) this.reservations.pause(group, forecast.site);
    const retryDelayMs =
      unlinked.length > 0 && !home?.idle ? this.linkPlanner.dialFor(group, unlinked, home) : undefined;
    if (retryDelayMs !== undefined) this.#retryIn(group, retryDelayMs);
    // No event marks a change of rating or the decay of a failure rate, so such groups are retried on a timer.
    group.distrustedSites = shortlist.ruledOut
      .filter(({ obstacle }) => TRANSIENT_OBSTACLES.includes(obstacle))
      .map(({ site }) => site);
    if (group.distrustedSites.length > 0) this.#retryIn(group, this.context.settings.leaseMs);
    if (!home) return false;
    if (home.idle) return this.#queueAtHome(group, decision);
    const { needs } = group.job.record.work;
    const depth = QUEUED_PER_SLOT * Math.floor(usableCpus(this.site.profile, needs) / needs.cpus);
    while (group.atHome.size < depth && this.#queueAtHome(group, decision));
    if (peers.length > 0) this.#retryIn(group, RETRY_SHARE * home.forecast.waitMs);
    // Try again when the wait at home should be over. If it is not, a transfer may then be worth its time.
    else if (ruledOut.some(({ obstacle }) => obstacle === 'too-far'))
      this.#retryIn(group, home.forecast.waitMs);
    return false;
  }

  /** In a large federation only some peers are weighed: the changed ones, or else a few from a random position. */
  #options(
    group: PlacementGroup,
    { sites: permitted, ruledOut: unfit }: Shortlist,
    changedSites?: readonly SiteId[],
  ): {
    home?: SiteOption;
    peers: SiteOption[];
    ruledOut: RuledOut[];
    unlinked: SiteId[];
    unready: RuledOut[];
  } {
    const { self } = this.context.settings;
    const home = permitted[0] === self ? this.forecaster.atHome(group) : undefined;
    if (home) group.runtimeMs = home.prediction.likelyMs;
    const peers: SiteOption[] = [];
    const ruledOut: RuledOut[] = [];
    const unlinked: SiteId[] = [];
    const unready: RuledOut[] = [];
    const sites =
      changedSites && permitted.length > MAX_WEIGHED
        ? changedSites.filter((site) => permitted.includes(site))
        : permitted;
    const first = sites.length > MAX_WEIGHED ? this.context.random.below(sites.length) : 0;
    const steps = home?.idle ? Math.min(sites.length, MAX_WEIGHED) : sites.length;
    for (let step = 0; step < steps && peers.length < MAX_WEIGHED; step++) {
      const site = sites[(first + step) % sites.length];
      if (site === undefined || site === self) continue;
      if (this.linkPlanner.needsDial(site)) {
        unlinked.push(site);
        continue;
      }
      const option = this.#optionAt(group, site, home);
      if (typeof option !== 'string') peers.push(option);
      else {
        if (ruledOut.length < MAX_LISTED) ruledOut.push(this.forecaster.ruledOut(group, site, option));
        if (unready.length < MAX_WEIGHED && PREFETCH_OBSTACLES.includes(option))
          unready.push({ site, obstacle: option });
      }
    }
    return { home, peers, unlinked, unready, ruledOut: ruledOut.concat(unfit.slice(0, MAX_LISTED)) };
  }

  #optionAt(group: PlacementGroup, site: SiteId, home: SiteOption | undefined): SiteOption | Obstacle {
    const { reservations } = this;
    const option = this.forecaster.atPeer(group, site, home);
    if (typeof option === 'string') {
      if (OBSTACLES_DESPITE_ROOM.includes(option)) reservations.pause(group, site);
      else if (!home?.idle) reservations.consider(group, site);
      return option;
    }
    const holder = reservations.groupWithPriority(group, option);
    if (!holder) return option;
    // No event frees the reservation if its holder is cancelled or starts at home, so retry both groups.
    for (const each of [holder, group]) this.#retryIn(each, 0);
    return 'kept-for-other';
  }

  #forward(group: PlacementGroup, { forecast, startWithinMs }: SiteOption, decision: Decision): void {
    const timing = { expectedMs: forecast.runtimeMs, startWithinMs };
    this.#send(group, forecast.site, (task) =>
      this.origin.offer(group.job, task, forecast.site, timing, decision),
    );
    group.stalledSinceMs = undefined;
    this.orders.onOffered(group, forecast.site);
    this.reservations.forgetPlans();
  }

  #queueAtHome(group: PlacementGroup, decision: Decision): boolean {
    if (group.ready === 0 || !this.homeQueue.admits(group)) return false;
    this.#send(group, this.context.settings.self, (task) => this.home.queue(group.job, task, decision));
    return true;
  }

  #send(group: PlacementGroup, site: SiteId, begin: (task: OpenTask) => void): void {
    const index = group.job.nextIndex(group);
    if (index === undefined) throw new Error(`job ${group.job.record.id} has no task to place`);
    begin(group.job.touch(index));
    this.availability.sent(group, site);
  }

  #retryIn(group: PlacementGroup, delayMs: number): void {
    const { nowMs, settings, timers } = this.context;
    const atMs = nowMs + Math.max(settings.advertIntervalMs, delayMs);
    if (this.#retrying.size === 0 || atMs < this.#retryAtMs) {
      this.#retryAtMs = atMs;
      // An empty timer is enough, because placement runs after every batch of events.
      timers.set('place-again', atMs, () => undefined);
    }
    this.#retrying.add(group);
  }
}
