import type { SiteId } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { Context } from '../context/context.ts';
import type { OpenJob, PlacementGroup } from '../jobs/open-job.ts';
import { isActive } from '../jobs/task.ts';
import { expectedEndMs } from '../local-scheduling/request.ts';
import type { Availability } from '../matching/availability.ts';
import type { Forecaster, SiteOption } from '../matching/forecaster.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import type { Predictor } from '../prediction/predictor.ts';
import { fits, type Resources } from '../resources/resources.ts';
import { getOrCreate } from '../util/collections.ts';
import type { GroupOrders } from './group-orders.ts';
import { type Held, type PlannedStart, planStart } from './planned-start.ts';

/** A group that did not use the room reserved for it gets no reservation there for this many advert intervals. */
const PAUSE_ADVERT_INTERVALS = 30;

/**
 * Stops a sweep from refilling every slot that it frees at a partner while another group has priority. Otherwise a wide
 * task would never see a gap, and nor would a task behind short ones that queue at the host. As in EASY backfilling, a
 * later task still goes if it delays nothing. These reservations exist only here, not at the host.
 */
export class Reservations {
  /** Maps each site and user to the first of the user's groups that waits for room there. */
  readonly #candidates = new Map<SiteId, Map<string, PlacementGroup>>();
  readonly #pausedUntilMs = new WeakMap<PlacementGroup, Map<SiteId, number>>();
  /** Caches when each candidate could start, until a task is sent or the round ends. */
  #starts = new Map<SiteId, Map<PlacementGroup, PlannedStart | undefined>>();

  constructor(
    private readonly context: Context,
    private readonly orders: GroupOrders,
    private readonly matchmaker: Matchmaker,
    private readonly availability: Availability,
    private readonly forecaster: Forecaster,
    private readonly attempts: AttemptTable,
    private readonly predictor: Predictor,
  ) {}

  forgetPlans(): void {
    if (this.#starts.size > 0) this.#starts = new Map();
  }

  /** Notes that the group is waiting, and could use room at the site. */
  consider(group: PlacementGroup, site: SiteId): void {
    const candidates = this.#candidates.get(site) ?? new Map<string, PlacementGroup>();
    const known = candidates.get(group.owner);
    if (known === group || (known && known.movable > 0 && this.orders.at(site).compare(known, group) <= 0))
      return;
    if (this.#waitsFor(group, site)) this.#candidates.set(site, candidates.set(group.owner, group));
  }

  /** Stops reserving at the site for a while, because the group would not go there even if there were room. */
  pause(group: PlacementGroup, site: SiteId): void {
    const untilMs = this.context.nowMs + PAUSE_ADVERT_INTERVALS * this.context.settings.advertIntervalMs;
    getOrCreate(this.#pausedUntilMs, group, () => new Map()).set(site, untilMs);
  }

  /** The group for which the room that `option` would take is reserved, if there is one. */
  groupWithPriority(group: PlacementGroup, option: SiteOption): PlacementGroup | undefined {
    const { site, runtimeMs } = option.forecast;
    const { needs } = group.job.record.work;
    const candidates = this.#candidates.get(site);
    if (!candidates) return undefined;
    for (const other of candidates.values()) {
      if (other === group || !mayBlock(other, needs, option)) continue;
      if (!this.#waitsFor(other, site)) candidates.delete(other.owner);
      else if (this.orders.at(site).hasPriorityOver(other, group)) {
        const start = this.#startOf(other, site);
        if (start && !(option.idle && (runtimeMs <= start.inMs || fits(needs, start.spare)))) return other;
      }
    }
    return undefined;
  }

  #waitsFor(group: PlacementGroup, site: SiteId): boolean {
    const isPaused = this.context.nowMs < (this.#pausedUntilMs.get(group)?.get(site) ?? 0);
    return group.movable > 0 && !isPaused && this.matchmaker.shortlist(group).sites.includes(site);
  }

  #startOf(group: PlacementGroup, site: SiteId): PlannedStart | undefined {
    const starts = getOrCreate(this.#starts, site, () => new Map<PlacementGroup, PlannedStart | undefined>());
    if (!starts.has(group)) starts.set(group, this.#plan(group, site));
    return starts.get(group);
  }

  #plan(group: PlacementGroup, site: SiteId): PlannedStart | undefined {
    const start = planStart(group.job.record.work.needs, this.availability.freeFor(group, site), () =>
      this.#heldAt(site),
    );
    if (start === 'too-few-cpus') return undefined;
    const isRefused = (): boolean => {
      const option = this.forecaster.atPeer(group, site, undefined);
      // A check takes only a round trip, so the room is kept for it.
      return typeof option === 'string' && option !== 'checking-files';
    };
    if (start !== 'never' && !(start.fitsNow && isRefused())) return start;
    // Ending our own tasks cannot supply what the group lacks, such as the host's GPUs or a longer gap.
    this.pause(group, site);
    return undefined;
  }

  #heldAt(site: SiteId): Held[] {
    const { wallMs } = this.context.now;
    const runtimes = new Map<OpenJob, number>();
    const held: Held[] = [];
    for (const { job, attempt, collecting } of this.attempts.peek(site).entries) {
      // An attempt whose results are being fetched has released its CPUs, which already show among the gaps.
      if (collecting || !isActive(attempt)) continue;
      const { needs, timeLimitMs } = job.record.work;
      const runtimeMs = getOrCreate(runtimes, job, () => this.predictor.predict(job.features, site).likelyMs);
      const endMs = expectedEndMs(attempt.startedAt ?? wallMs, runtimeMs, timeLimitMs, wallMs);
      held.push({ needs, endsInMs: endMs - wallMs });
    }
    return held;
  }
}

/**
 * No CPU is left idle for tasks that are already queued at home. Such tasks only keep tasks that are at least as wide
 * out of the host's queue, so that the host's next gap becomes visible.
 */
function mayBlock(holder: PlacementGroup, needs: Resources, { idle }: SiteOption): boolean {
  return holder.ready > 0 || (!idle && holder.job.record.work.needs.cpus <= needs.cpus);
}
