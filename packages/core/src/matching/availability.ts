import type { SiteId } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { Context } from '../context/context.ts';
import type { Obstacle } from '../jobs/decision.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import { UNKNOWN_WAIT_MS } from '../local-scheduling/request.ts';
import type { PeerDelays } from '../prediction/peer-delays.ts';
import { expectedMs, type Prediction } from '../prediction/predictor.ts';
import type { Reputation } from '../reputation/reputation.ts';
import { FreeGaps, hasRoom } from '../resources/free-gaps.ts';
import { plannedMs, type Resources } from '../resources/resources.ts';
import type { HomeSite } from '../sites/home-site.ts';
import type { PeerTable } from '../sites/peer-table.ts';

/** Tasks known to be this short are queued at a host, so that its slots do not idle for a round trip. */
const SHORT_TASK_MS = 10_000;
const TINY_TASK_MS = 500;
const MAX_QUEUED_PER_SLOT = 8;

/** Says whether a group's next task could be sent to a site now: into a gap, or into a host's short queue. */
export class Availability {
  #gapsBySite = new Map<SiteId, FreeGaps>();

  constructor(
    private readonly context: Context,
    private readonly home: HomeSite,
    private readonly peers: PeerTable,
    private readonly attempts: AttemptTable,
    private readonly delays: PeerDelays,
    private readonly reputation: Reputation,
  ) {}

  /** Each site's free gaps are computed once in a round of placement, and then kept up to date by `sent`. */
  newRound(): void {
    if (this.#gapsBySite.size > 0) this.#gapsBySite = new Map();
  }

  sent({ job }: PlacementGroup, site: SiteId): void {
    this.#gapsBySite.get(site)?.take(job.record.work.needs);
    this.reputation.sentTo(site);
  }

  /** Why a peer can take nothing of ours just now, whatever the task. */
  obstacleAt(site: SiteId): Obstacle | undefined {
    const { load, backingOff } = this.peers.get(site);
    if (!load) return 'no-advert';
    if (backingOff) return backingOff === 'over-cap' ? backingOff : 'declined-lately';
    if (!hasRoom(load)) return 'full';
    const { held } = this.attempts.peek(site);
    return held > 0 && held >= this.reputation.standing(site).allowance ? 'holds-enough' : undefined;
  }

  /** A cheap first check that needs no prediction. It never returns false when there is room. */
  mayHaveRoom(group: PlacementGroup, site: SiteId): boolean {
    const { needs, timeLimitMs = 0 } = group.job.record.work;
    return (
      (needs.cpus / (needs.ranks ?? 1) <= this.peers.get(site).widestGapCpus &&
        this.#gapsAt(site).has(needs, timeLimitMs)) ||
      (group.unplacedTasks.size + group.job.untouched > 0 &&
        (this.#mayQueueMoreAt(site) || this.#maySendFirstToQueue(group, site)))
    );
  }

  obstacleFor(group: PlacementGroup, site: SiteId): Obstacle | undefined {
    if (!this.mayHaveRoom(group, site)) return this.peers.get(site).load ? 'full' : 'no-advert';
    const { terms, refusedBytes } = this.peers.get(site);
    if (refusedBytes !== undefined && group.job.inputBytes >= refusedBytes) return 'over-quota';
    const maxCpus = terms?.maxCpus;
    if (maxCpus !== undefined && this.attempts.peek(site).cpus + group.job.record.work.needs.cpus > maxCpus)
      return 'over-cap';
    return this.obstacleAt(site);
  }

  /** How long the task may wait in the peer's queue. Undefined if it should not be queued there. */
  maxQueueWaitMs(
    group: PlacementGroup,
    site: SiteId,
    prediction: Prediction,
    waitMs: number,
  ): number | undefined {
    if (this.#maySendFirstToQueue(group, site)) return SHORT_TASK_MS;
    const timeoutMs = 2 * expectedMs(prediction) + 1000;
    return group.ready > 0 && this.#mayQueueMoreAt(site) && isShort(prediction) && waitMs <= timeoutMs
      ? timeoutMs
      : undefined;
  }

  /**
   * A host that other sites' short tasks keep full never advertises a gap. So one task of a sweep may join its queue,
   * and so may one task of a job that cannot run at home.
   */
  #maySendFirstToQueue({ job, ready, isPartnerOnly }: PlacementGroup, site: SiteId): boolean {
    const { load, widestGapCpus } = this.peers.get(site);
    if (ready === 0 || !load?.queueOpen || load.waitMs > SHORT_TASK_MS) return false;
    const { cpus, unstarted } = this.attempts.peek(site);
    const { needs } = job.record.work;
    // If we hold enough CPUs there ourselves, `Reservations` will make a gap.
    if (unstarted > 0 || (cpus > 0 && cpus + widestGapCpus >= needs.cpus)) return false;
    return (isPartnerOnly && job.placed === 0) || (ready > 1 && needs.cpus === 1);
  }

  /** We may queue one task at the site for each of ours that runs there, plus one so that our share can grow. */
  #mayQueueMoreAt(site: SiteId): boolean {
    const { unstarted, running, runtimeMs } = this.attempts.peek(site);
    if (running === 0 || !this.peers.get(site).load?.queueOpen) return false;
    if (unstarted <= running) return true;
    // Tasks that are shorter than a round trip need several waiting for each slot, or the slot would idle.
    const endingMeanwhile = (2 * this.delays.startMs(site)) / Math.max(1, runtimeMs);
    return (
      runtimeMs < TINY_TASK_MS && unstarted <= running * Math.min(1 + endingMeanwhile, MAX_QUEUED_PER_SLOT)
    );
  }

  /** A site that reports no wait may have room again at any moment, or not for hours. */
  waitWhenFullMs(site: SiteId): number {
    return Math.max(this.peers.waitMs(site) ?? UNKNOWN_WAIT_MS, this.context.settings.advertIntervalMs);
  }

  hasGap({ job }: PlacementGroup, site: SiteId, prediction: Prediction): boolean {
    const { needs, timeLimitMs = this.peers.get(site).terms?.maxTimeMs } = job.record.work;
    return this.#gapsAt(site).has(needs, plannedMs({ timeLimitMs, expectedMs: expectedMs(prediction) }));
  }

  /** The most that one of the group's tasks could have at the peer just now. */
  freeFor({ job }: PlacementGroup, site: SiteId): Resources {
    const free = this.#gapsAt(site).freeFor(job.record.work.needs);
    const { maxCpus = Infinity } = this.peers.get(site).terms ?? {};
    return { ...free, cpus: Math.min(free.cpus, maxCpus - this.attempts.peek(site).cpus) };
  }

  #gapsAt(site: SiteId): FreeGaps {
    const known = this.#gapsBySite.get(site);
    if (known) return known;
    const room = this.#reportedGaps(site);
    for (const { job } of this.attempts.peek(site).unanswered) room.take(job.record.work.needs);
    this.#gapsBySite.set(site, room);
    return room;
  }

  #reportedGaps(site: SiteId): FreeGaps {
    const { capacity, ageMs } = this.home;
    if (site === this.context.settings.self) return new FreeGaps(capacity, capacity.gaps, ageMs);
    const { profile, load, loadAtMs } = this.peers.get(site);
    return new FreeGaps(profile ?? { nodeClasses: [] }, load?.gaps ?? [], this.context.nowMs - loadAtMs);
  }
}

function isShort({ basis, likelyMs }: Prediction): boolean {
  return likelyMs <= SHORT_TASK_MS && basis === 'ran-elsewhere';
}
