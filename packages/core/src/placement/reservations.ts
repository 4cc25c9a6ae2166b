import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { Ledger } from '../handoff/ledger.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import { isActive } from '../jobs/task.ts';
import { expectedEndMs } from '../local-scheduling/request.ts';
import { fits, type Resources } from '../local-scheduling/resources.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { Forecaster, Option } from './forecaster.ts';
import type { LaneOrders } from './lane-orders.ts';
import type { Matchmaker } from './matchmaker.ts';
import type { Openings } from './openings.ts';
import { type Held, type PlannedStart, planStart } from './planned-start.ts';

/** A lane that had no use for the room kept for it gets no more there for this many advert intervals. */
const PAUSE_ADVERTS = 30;

/**
 * Keeps a sweep from refilling each slot that it frees at a partner while another lane is owed one. Without that a
 * wide task would never see a gap, and nor would any task behind short ones that queue at the host. As in EASY
 * backfilling, a later task still goes if it delays nothing. Nothing is reserved at the host itself.
 */
export class Reservations {
  /** For each site, each user's first lane that waits for room there. */
  readonly #candidates = new Map<SiteId, Map<string, Lane>>();
  readonly #pausedUntilMs = new WeakMap<Lane, Map<SiteId, number>>();
  /** When each candidate could start. They hold until a task is sent, or the round ends. */
  #starts = new Map<SiteId, Map<Lane, PlannedStart | undefined>>();

  constructor(
    private readonly context: Context,
    private readonly orders: LaneOrders,
    private readonly matchmaker: Matchmaker,
    private readonly openings: Openings,
    private readonly forecaster: Forecaster,
    private readonly ledger: Ledger,
    private readonly predictor: Predictor,
  ) {}

  forgetPlans(): void {
    if (this.#starts.size > 0) this.#starts = new Map();
  }

  /** The lane waits, and may have use for room at the site. */
  consider(lane: Lane, site: SiteId): void {
    const candidates = this.#candidates.get(site) ?? new Map<string, Lane>();
    const known = candidates.get(lane.owner);
    if (known === lane || (known && known.movable > 0 && this.orders.at(site).compare(known, lane) <= 0))
      return;
    if (this.#waitsFor(lane, site)) this.#candidates.set(site, candidates.set(lane.owner, lane));
  }

  /** The lane would not go to the site even though, or even if, there were room. */
  pause(lane: Lane, site: SiteId): void {
    const untilMs = this.context.nowMs + PAUSE_ADVERTS * this.context.settings.advertIntervalMs;
    this.#pausedUntilMs.set(lane, (this.#pausedUntilMs.get(lane) ?? new Map()).set(site, untilMs));
  }

  /** The lane that is owed the room which `option` would take, if there is one. */
  holderAgainst(lane: Lane, option: Option): Lane | undefined {
    const { site, runtimeMs } = option.forecast;
    const { needs } = lane.job.record.work;
    const candidates = this.#candidates.get(site);
    for (const [owner, other] of candidates ?? []) {
      if (other === lane || !mayKeepFrom(other, needs, option)) continue;
      if (!this.#waitsFor(other, site)) candidates?.delete(owner);
      else if (this.orders.at(site).isOwedBefore(other, lane)) {
        const start = this.#startOf(other, site);
        if (start && !(option.idle && (runtimeMs <= start.inMs || fits(needs, start.spare)))) return other;
      }
    }
    return undefined;
  }

  #waitsFor(lane: Lane, site: SiteId): boolean {
    const isPaused = this.context.nowMs < (this.#pausedUntilMs.get(lane)?.get(site) ?? 0);
    return lane.movable > 0 && !isPaused && this.matchmaker.shortlist(lane).sites.includes(site);
  }

  #startOf(lane: Lane, site: SiteId): PlannedStart | undefined {
    const starts = this.#starts.get(site) ?? new Map<Lane, PlannedStart | undefined>();
    this.#starts.set(site, starts);
    if (!starts.has(lane)) starts.set(lane, this.#plan(lane, site));
    return starts.get(lane);
  }

  #plan(lane: Lane, site: SiteId): PlannedStart | undefined {
    const start = planStart(lane.job.record.work.needs, this.openings.freeFor(lane, site), () =>
      this.#heldAt(site),
    );
    if (start === 'too-few-cpus') return undefined;
    const isRefused = (): boolean => typeof this.forecaster.atPeer(lane, site, undefined) === 'string';
    if (start !== 'never' && !(start.fitsNow && isRefused())) return start;
    // What it lacks is not ours to free, as with the host's GPUs or a gap that is too short.
    this.pause(lane, site);
    return undefined;
  }

  #heldAt(site: SiteId): Held[] {
    const { wallMs } = this.context.now;
    const runtimes = new Map<OpenJob, number>();
    const held: Held[] = [];
    for (const { job, attempt, collecting } of this.ledger.peek(site).entries) {
      // One whose results are being collected has left its CPUs, and they are among the gaps.
      if (collecting || !isActive(attempt)) continue;
      const { needs, timeLimitMs } = job.record.work;
      const runtimeMs = runtimes.get(job) ?? this.predictor.predict(job.features, site).likelyMs;
      runtimes.set(job, runtimeMs);
      const endMs = expectedEndMs(attempt.startedAt ?? wallMs, runtimeMs, timeLimitMs, wallMs);
      held.push({ needs, endsInMs: endMs - wallMs });
    }
    return held;
  }
}

/**
 * No CPU is left idle for tasks that have their place in the queue at home. They only keep tasks that are at least
 * as wide out of the host's queue, so that the next gap shows.
 */
function mayKeepFrom(holder: Lane, needs: Resources, { idle }: Option): boolean {
  return holder.ready > 0 || (!idle && holder.job.record.work.needs.cpus <= needs.cpus);
}
