import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { Home } from '../handoff/home.ts';
import type { Ledger } from '../handoff/ledger.ts';
import type { Origin } from '../handoff/origin.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import type { OpenTask } from '../jobs/task.ts';
import { choose } from './choose.ts';
import { type Decision, type RuledOut, recordDecision } from './decision.ts';
import type { Forecaster, Option } from './forecaster.ts';
import type { HomeSite } from './home-site.ts';
import { usableCpus } from './match.ts';
import type { Matchmaker, Shortlist } from './matchmaker.ts';

/** Bounds what one piece of news costs. The other lanes have their turn in the next rounds. */
const LANES_PER_ROUND = 256;
const MIN_RETRY_MS = 1_000;
/** A task that chose to wait at home draws again after this share of its expected wait. */
const RETRY_SHARE = 0.05;
/** Enough to keep the back end busy, and few enough that a sweep does not bury later jobs. */
const QUEUED_PER_SLOT = 2;

/** Decides which waiting tasks go where, whenever they or the sites have changed. */
export class Placer {
  /** Lanes with tasks that could still move, least recently considered first. */
  readonly #waiting = new Set<Lane>();
  /** Lanes that found the back end's window full, in the order in which they did. */
  readonly #starved = new Set<Lane>();
  #retry: { atMs: number; due: boolean } | undefined;

  constructor(
    private readonly context: Context,
    private readonly site: HomeSite,
    private readonly ledger: Ledger,
    private readonly matchmaker: Matchmaker,
    private readonly forecaster: Forecaster,
    private readonly home: Home,
    private readonly origin: Origin,
  ) {}

  round(changed: readonly OpenJob[], peerNews: boolean): void {
    this.forecaster.newRound();
    for (const lane of this.#starved) {
      if (this.#windowLeft() === 0) break;
      this.#starved.delete(lane);
      this.#place(lane);
    }
    const lanes = new Set(peerNews || this.#retry?.due ? this.#nextWaiting() : []);
    for (const job of changed) for (const lane of job.lanes) lanes.add(lane);
    for (const lane of lanes) this.#place(lane);
  }

  /** Short tasks first: they gain the most from a gap, and give it back soonest. */
  #nextWaiting(): Lane[] {
    if (this.#retry?.due) this.#retry = undefined;
    if (this.#waiting.size > LANES_PER_ROUND) this.#retryIn(MIN_RETRY_MS);
    return [...take(this.#waiting, LANES_PER_ROUND)]
      .map((lane) => ({ lane, runtimeMs: this.forecaster.runtimeAtHome(lane).medianMs }))
      .sort((a, b) => a.runtimeMs - b.runtimeMs)
      .map(({ lane }) => lane);
  }

  #place(lane: Lane): void {
    this.#waiting.delete(lane);
    if (lane.movable > 0) {
      const shortlist = this.matchmaker.shortlist(lane);
      while (lane.movable > 0 && this.#placeNext(lane, shortlist));
    }
    if (lane.movable > 0) this.#waiting.add(lane);
    else this.#starved.delete(lane);
  }

  /** Returns whether the lane's next task is worth a decision of its own. */
  #placeNext(lane: Lane, shortlist: Shortlist): boolean {
    const { home, peers, ruledOut } = this.#options(lane, shortlist);
    const { ground, ranking } = choose(home, peers, this.context.random);
    const decision = recordDecision(this.context.now.wallMs, ground, ranking, ruledOut);
    lane.lastDecision = decision;

    const host = peers.find((option) => option.forecast.site === ranking[0]?.site);
    if (host) {
      this.#forward(lane, host, decision);
      return true;
    }
    if (!home) return false;
    if (home.idle) return this.#queueAtHome(lane, decision);
    const { needs } = lane.job.record.work;
    const depth = QUEUED_PER_SLOT * Math.floor(usableCpus(this.site.profile, needs) / needs.cpus);
    while (lane.atHome.size < depth && this.#queueAtHome(lane, decision));
    if (peers.length > 0) this.#retryIn(RETRY_SHARE * home.forecast.waitMs);
    return false;
  }

  #options(lane: Lane, shortlist: Shortlist): { home?: Option; peers: Option[]; ruledOut: RuledOut[] } {
    let home: Option | undefined;
    const peers: Option[] = [];
    const ruledOut: RuledOut[] = [];
    for (const site of shortlist.sites) {
      if (site === this.context.settings.self) {
        home = this.forecaster.atHome(lane);
        continue;
      }
      const option = this.forecaster.atPeer(lane, site);
      if (typeof option === 'string') ruledOut.push({ site, obstacle: option });
      else peers.push(option);
    }
    return { home, peers, ruledOut: [...ruledOut, ...shortlist.ruledOut] };
  }

  #forward(lane: Lane, { forecast, startWithinMs }: Option, decision: Decision): void {
    const terms = { expectedMs: forecast.runtimeMs, startWithinMs };
    this.#send(lane, forecast.site, (task) =>
      this.origin.offer(lane.job, task, forecast.site, terms, decision),
    );
  }

  #queueAtHome(lane: Lane, decision: Decision): boolean {
    if (lane.ready === 0) return false;
    if (this.#windowLeft() === 0) {
      this.#starved.add(lane);
      return false;
    }
    this.#send(lane, this.context.settings.self, (task) => this.home.queue(lane.job, task, decision));
    return true;
  }

  #send(lane: Lane, site: SiteId, begin: (task: OpenTask) => void): void {
    const index = lane.job.nextIndex(lane);
    if (index === undefined) throw new Error(`job ${lane.job.record.id} has no task to place`);
    begin(lane.job.touch(index));
    this.forecaster.sent(lane, site);
  }

  #windowLeft(): number {
    return Math.max(0, this.site.capacity.window - this.ledger.at(this.context.settings.self).unstarted);
  }

  #retryIn(delayMs: number): void {
    const atMs = this.context.nowMs + Math.max(MIN_RETRY_MS, delayMs);
    if (this.#retry && this.#retry.atMs <= atMs) return;
    const retry = { atMs, due: false };
    this.#retry = retry;
    this.context.timers.set('place-again', atMs, () => {
      retry.due = true;
    });
  }
}

function* take<Item>(items: Iterable<Item>, count: number): Generator<Item> {
  let left = count;
  for (const item of items) {
    if (left-- <= 0) return;
    yield item;
  }
}
