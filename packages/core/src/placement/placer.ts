import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { Home } from '../handoff/home.ts';
import type { Origin } from '../handoff/origin.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import type { OpenTask } from '../jobs/task.ts';
import { choose, MAX_WEIGHED } from './choose.ts';
import {
  type Decision,
  MAX_LISTED,
  type Obstacle,
  type RuledOut,
  recordDecision,
  type Shortlist,
} from './decision.ts';
import type { Estimator } from './estimator.ts';
import type { Forecaster, Option } from './forecaster.ts';
import type { HomeSite } from './home-site.ts';
import type { HomeWindow } from './home-window.ts';
import type { LaneOrders } from './lane-orders.ts';
import { usableCpus } from './match.ts';
import type { Matchmaker } from './matchmaker.ts';
import type { Openings } from './openings.ts';
import type { Reservations } from './reservations.ts';
import type { Scout } from './scout.ts';
import { LANES_PER_ROUND, WaitingLanes } from './waiting-lanes.ts';

/** Between the rounds that work through a long queue. */
const ROUND_PAUSE_MS = 50;
/** A task that chose to wait at home draws again after this share of its expected wait. */
const RETRY_SHARE = 0.05;
/** Enough to keep the back end busy, and few enough that a sweep does not bury later jobs. */
const QUEUED_PER_SLOT = 2;

/** Obstacles that can go away with no news to say so. */
const MAY_LAPSE: readonly Obstacle[] = ['distrusted', 'unproven', 'unreliable', 'less-reliable'];

/** Obstacles that a free slot would not remove. */
const NO_USE_FOR_ROOM: readonly Obstacle[] = ['too-far', 'time-cap', 'over-quota'];

const NO_RANDOMNESS = { factor: (): number => 1 };

/** Decides which waiting tasks go where, whenever they or the sites have changed. */
export class Placer {
  readonly #waiting: WaitingLanes;
  /** Lanes to look at again at `#retryAtMs`, whatever the news. */
  #retrying = new Set<Lane>();
  #retryAtMs = Number.POSITIVE_INFINITY;
  /** Lanes that are due another look, and that a round has yet to reach. */
  #due: Lane[] = [];

  constructor(
    private readonly context: Context,
    private readonly site: HomeSite,
    private readonly window: HomeWindow,
    private readonly matchmaker: Matchmaker,
    private readonly openings: Openings,
    private readonly forecaster: Forecaster,
    private readonly estimator: Estimator,
    private readonly home: Home,
    private readonly origin: Origin,
    private readonly scout: Scout,
    private readonly orders: LaneOrders,
    private readonly reservations: Reservations,
  ) {
    this.#waiting = new WaitingLanes(context);
  }

  get hasWaiting(): boolean {
    return this.#waiting.size + this.#due.length > 0;
  }

  /** For a change of rules, terms or members, which any waiting task may feel. */
  reconsiderAll(): void {
    for (const lane of this.#waiting.all()) this.#retrying.add(lane);
    this.#retryAtMs = this.context.nowMs;
  }

  /** Runs once in each batch. `news` are the sites at which something has changed. */
  round(changed: readonly OpenJob[], news: readonly SiteId[]): void {
    if (changed.length === 0 && !this.hasWaiting) return;
    this.openings.newRound();
    this.reservations.forgetPlans();
    this.window.feedStarved((lane) => this.#place(lane));
    if (news.length > 0) this.#hear(news);
    this.#retry();
    // After a restart every job has changed, and the gateway should answer before it has seen to them all.
    for (const [position, job] of changed.entries()) {
      if (position >= LANES_PER_ROUND) this.#due.push(...job.lanes);
      else for (const lane of job.lanes) this.#place(lane);
    }
    if (this.#due.length > 0 || this.context.nowMs >= this.#retryAtMs)
      // Waking is all that it takes: every batch has a round.
      this.context.after('place-the-rest', ROUND_PAUSE_MS, () => undefined);
  }

  #retry(): void {
    const { nowMs } = this.context;
    if (this.#due.length === 0 && nowMs >= this.#retryAtMs) {
      this.#retryAtMs = Number.POSITIVE_INFINITY;
      this.#due = this.orders.overall.sorted([...this.#retrying]);
      this.#retrying = new Set();
    }
    if (this.#due.length === 0) return;
    this.orders.overall.visitInTurn(this.#due.splice(0, LANES_PER_ROUND), (lane) => this.#placeNext(lane));
  }

  /** Looks again only at the lanes that the news could move. */
  #hear(news: readonly SiteId[]): void {
    const { openings, matchmaker } = this;
    // A site's loss may leave a task with only the sites that it was avoiding.
    const anyLost = news.some((site) => !matchmaker.isReachable(site));
    let open = news.filter((site) => !openings.obstacleAt(site));
    if (open.length === 0 && !anyLost) return;
    const mayMove = (lane: Lane): boolean => {
      for (const site of open)
        if (openings.mayHaveRoom(lane, site) && !lane.shunned.includes(site)) return true;
      return anyLost;
    };

    const lanes = this.#waiting.nextToLookAt(anyLost);
    for (const lane of lanes) for (const site of open) this.reservations.consider(lane, site);
    const [first] = open;
    const order = first && open.length === 1 ? this.orders.at(first) : this.orders.overall;
    order.visitInTurn(lanes.filter(mayMove), (lane) => {
      if (!mayMove(lane)) return false;
      const wantsMore = this.#placeNext(lane, anyLost ? undefined : open);
      open = open.filter((site) => !openings.obstacleAt(site));
      return wantsMore;
    });
  }

  #place(lane: Lane): void {
    while (this.#placeNext(lane));
  }

  /** Returns whether to go on to the lane's next task. `news` names the sites that are the reason for this look. */
  #placeNext(lane: Lane, news?: readonly SiteId[]): boolean {
    this.#retrying.delete(lane);
    if (this.context.settings.without === 'late-binding' && lane.ready === 0) {
      this.#waiting.delete(lane);
      return false;
    }
    const goesOn = lane.movable > 0 && this.#decide(lane, this.matchmaker.shortlist(lane), news);
    if (lane.movable > 0) {
      this.#waiting.add(lane);
      return goesOn;
    }
    this.#waiting.delete(lane);
    this.window.forget(lane);
    return false;
  }

  /** Decides for the lane's next task. Returns whether to go on to the one after it. */
  #decide(lane: Lane, shortlist: Shortlist, news?: readonly SiteId[]): boolean {
    lane.isPartnerOnly = shortlist.sites[0] !== this.context.settings.self;
    const { home, peers, ruledOut, unlinked } = this.#options(lane, shortlist, news);
    const { job } = lane;
    if (!lane.lastDecision && job.progress.touched === 0 && !job.record.after)
      this.estimator.onFirstLook(job, home ? [home, ...peers] : peers);
    const { ground, ranking } = choose(
      home,
      peers,
      this.context.settings.without === 'draw' ? NO_RANDOMNESS : this.context.random,
    );
    const decision = recordDecision(
      this.context.now.wallMs,
      ground,
      ranking,
      ruledOut,
      shortlist.sites.length + shortlist.ruledOut.length,
    );
    lane.lastDecision = decision;

    const host = peers.find((option) => option.forecast.site === ranking[0]?.site);
    if (host) {
      this.#forward(lane, host, decision);
      return true;
    }
    if (!home?.idle) for (const { forecast } of peers) this.reservations.pause(lane, forecast.site);
    const againMs = unlinked.length > 0 && !home?.idle ? this.scout.callFor(lane, unlinked, home) : undefined;
    if (againMs !== undefined) this.#retryIn(lane, againMs);
    // No news need come when a site's rating changes, or when the failure rates that we observed fade.
    lane.shunned = shortlist.ruledOut
      .filter(({ obstacle }) => MAY_LAPSE.includes(obstacle))
      .map(({ site }) => site);
    if (lane.shunned.length > 0) this.#retryIn(lane, this.context.settings.leaseMs);
    if (!home) return false;
    if (home.idle) return this.#queueAtHome(lane, decision);
    const { needs } = lane.job.record.work;
    const depth = QUEUED_PER_SLOT * Math.floor(usableCpus(this.site.profile, needs) / needs.cpus);
    while (lane.atHome.size < depth && this.#queueAtHome(lane, decision));
    if (peers.length > 0) this.#retryIn(lane, RETRY_SHARE * home.forecast.waitMs);
    // By then the wait has either ended or proved longer.
    else if (ruledOut.some(({ obstacle }) => obstacle === 'too-far'))
      this.#retryIn(lane, home.forecast.waitMs);
    return false;
  }

  /** In a large federation only some peers are weighed: those with news, or else a few from a random start. */
  #options(
    lane: Lane,
    { sites: permitted, ruledOut: unfit }: Shortlist,
    news?: readonly SiteId[],
  ): { home?: Option; peers: Option[]; ruledOut: RuledOut[]; unlinked: SiteId[] } {
    const { self } = this.context.settings;
    const home = permitted[0] === self ? this.forecaster.atHome(lane) : undefined;
    if (home) lane.runtimeMs = home.prediction.likelyMs;
    const peers: Option[] = [];
    const ruledOut: RuledOut[] = [];
    const unlinked: SiteId[] = [];
    const sites =
      news && permitted.length > MAX_WEIGHED ? news.filter((site) => permitted.includes(site)) : permitted;
    const first = sites.length > MAX_WEIGHED ? this.context.random.below(sites.length) : 0;
    const steps = home?.idle ? Math.min(sites.length, MAX_WEIGHED) : sites.length;
    for (let step = 0; step < steps && peers.length < MAX_WEIGHED; step++) {
      const site = sites[(first + step) % sites.length];
      if (site === undefined || site === self) continue;
      if (this.scout.needsCall(site)) {
        unlinked.push(site);
        continue;
      }
      const option = this.#optionAt(lane, site, home);
      if (typeof option !== 'string') peers.push(option);
      else if (ruledOut.length < MAX_LISTED) ruledOut.push({ site, obstacle: option });
    }
    return { home, peers, unlinked, ruledOut: ruledOut.concat(unfit.slice(0, MAX_LISTED)) };
  }

  #optionAt(lane: Lane, site: SiteId, home: Option | undefined): Option | Obstacle {
    const { reservations } = this;
    const option = this.forecaster.atPeer(lane, site, home);
    if (typeof option === 'string') {
      if (NO_USE_FOR_ROOM.includes(option)) reservations.pause(lane, site);
      else if (!home?.idle) reservations.consider(lane, site);
      return option;
    }
    const holder = reservations.holderAgainst(lane, option);
    if (!holder) return option;
    // No news need come when the holder is cancelled, or starts at home.
    for (const each of [holder, lane]) this.#retryIn(each, 0);
    return 'kept-for-other';
  }

  #forward(lane: Lane, { forecast, startWithinMs }: Option, decision: Decision): void {
    const timing = { expectedMs: forecast.runtimeMs, startWithinMs };
    this.#send(lane, forecast.site, (task) =>
      this.origin.offer(lane.job, task, forecast.site, timing, decision),
    );
    this.orders.served(lane, forecast.site);
    this.reservations.forgetPlans();
  }

  #queueAtHome(lane: Lane, decision: Decision): boolean {
    if (lane.ready === 0 || !this.window.admits(lane)) return false;
    this.#send(lane, this.context.settings.self, (task) => this.home.queue(lane.job, task, decision));
    return true;
  }

  #send(lane: Lane, site: SiteId, begin: (task: OpenTask) => void): void {
    const index = lane.job.nextIndex(lane);
    if (index === undefined) throw new Error(`job ${lane.job.record.id} has no task to place`);
    begin(lane.job.touch(index));
    this.openings.sent(lane, site);
  }

  #retryIn(lane: Lane, delayMs: number): void {
    const { nowMs, settings, timers } = this.context;
    const atMs = nowMs + Math.max(settings.advertIntervalMs, delayMs);
    if (this.#retrying.size === 0 || atMs < this.#retryAtMs) {
      this.#retryAtMs = atMs;
      // Waking is all that it takes: every batch has a round.
      timers.set('place-again', atMs, () => undefined);
    }
    this.#retrying.add(lane);
  }
}
