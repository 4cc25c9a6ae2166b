import type { SiteId } from '@intertie/protocol';
import { round } from 'es-toolkit';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { Context } from '../context/context.ts';
import type { Forecast, Obstacle, RuledOut, TransferForecast } from '../jobs/decision.ts';
import type { OpenJob, PlacementGroup } from '../jobs/open-job.ts';
import type { PeerDelays } from '../prediction/peer-delays.ts';
import type { Prediction, Predictor } from '../prediction/predictor.ts';
import type { Reputation } from '../reputation/reputation.ts';
import { tasksHeld, usableCpus } from '../resources/match.ts';
import type { HomeSite } from '../sites/home-site.ts';
import type { PeerTable } from '../sites/peer-table.ts';
import type { Availability } from './availability.ts';
import { CERTAIN, type SurvivalModel, survivalOf } from './survival.ts';
import type { TransferGain } from './transfer-gain.ts';
import type { TransferModel } from './transfer-model.ts';

const MIN_SURVIVAL = 0.01;
/** If home has idle CPUs, a peer is considered only if it is expected to take at most this share of home's time. */
const CLEARLY_QUICKER = 0.8;

/** A site at which a task could be placed. */
export interface SiteOption {
  forecast: Forecast;
  prediction: Prediction;
  /** The CPUs of the peer's widest gap, if the peer is idle. */
  gapCpus: number | undefined;
  /** How long the task may wait in a peer's queue. Zero if it must start at once. */
  startWithinMs: number;
  /** The site has a gap for the task now. */
  idle: boolean;
  /** The wait that the site reports for a new task, not counting the job's other tasks. */
  queueMs: number;
  /** The site is avoided, and it is time to try it again. */
  isProbe?: boolean;
}

/** Slots that other work holds at one site. */
export interface BusySlots {
  slots: number;
  /** The site's own estimate of when the first of these slots is free. */
  waitMs: number;
  /** We may never get these slots, since an advert shows only the front of a partner's own queue. */
  mayStayBusy: boolean;
}

/** Predicts, without sending anything, how a group's next task would fare at each site. */
export class Forecaster {
  constructor(
    private readonly context: Context,
    private readonly home: HomeSite,
    private readonly peers: PeerTable,
    private readonly attempts: AttemptTable,
    private readonly predictor: Predictor,
    private readonly delays: PeerDelays,
    private readonly transfers: TransferModel,
    private readonly reputation: Reputation,
    private readonly survival: SurvivalModel,
    private readonly availability: Availability,
    private readonly gain: TransferGain,
  ) {}

  /** The task that would move is the group's last, so its wait at home includes all the group's other tasks. */
  atHome(group: PlacementGroup): SiteOption {
    const { self } = this.context.settings;
    const { needs } = group.job.record.work;
    const prediction = this.predictor.predict(group.job.features, self);
    const idle = group.ready > 0 && this.availability.hasGap(group, self, prediction);
    const unsent = Math.max(0, group.ready - 1) + this.attempts.at(self).unanswered.size;
    const backlogMs = (unsent * needs.cpus * prediction.likelyMs) / usableCpus(this.home.profile, needs);
    const queueMs = idle ? 0 : this.home.waitMs + this.home.overdueMs;
    const waitMs = idle ? 0 : queueMs + backlogMs;
    const forecast = this.#forecast(group, prediction, self, waitMs);
    return { forecast, prediction, startWithinMs: 0, idle, queueMs, gapCpus: undefined };
  }

  /** Forecasts even a site that has no room now, which an estimate needs and placement does not. */
  at(group: PlacementGroup, site: SiteId): SiteOption {
    if (site === this.context.settings.self) return this.atHome(group);
    const option = this.#atPeer(group, site);
    if (typeof option !== 'string') return option;
    const prediction = this.predictor.predict(group.job.features, site);
    const waitMs = this.availability.waitWhenFullMs(site);
    const forecast = this.#forecast(group, prediction, site, waitMs, this.#transferTo(group, site));
    return { forecast, prediction, startWithinMs: 0, idle: false, queueMs: waitMs, gapCpus: undefined };
  }

  /** Adds to a peer's obstacle what the task would have to send there. */
  ruledOut(group: PlacementGroup, site: SiteId, obstacle: Obstacle): RuledOut {
    const transfer = this.#transferTo(group, site);
    return transfer ? { site, obstacle, transfer } : { site, obstacle };
  }

  /** How many of the job's tasks the site would run at once if it had nothing else to do. */
  slotsAt({ record }: OpenJob, site: SiteId): number {
    const { needs } = record.work;
    if (site === this.context.settings.self) return tasksHeld(this.home.profile, needs);
    const { profile, terms } = this.peers.get(site);
    const allowed = Math.floor((terms?.maxCpus ?? Infinity) / needs.cpus);
    return profile ? Math.min(tasksHeld(profile, needs), allowed) : 0;
  }

  /** The site's slots other than the `held` ones that the job already has. Only estimates use this. */
  busySlotsAt(job: OpenJob, site: SiteId, held: number): BusySlots {
    const slots = Math.max(0, this.slotsAt(job, site) - held);
    if (site === this.context.settings.self)
      return { slots, waitMs: this.home.waitMs + this.home.overdueMs, mayStayBusy: false };
    const { load } = this.peers.get(site);
    const stagingMs = this.delays.startMs(site) + (this.#transferTo(job.firstGroup, site)?.ms ?? 0);
    const isFar = stagingMs > this.predictor.predict(job.features, site).likelyMs;
    // If the site has a gap that the job is not using, the same obstacle may keep the job out of later gaps.
    const hasGap = this.availability.freeFor(job.firstGroup, site).cpus > 0;
    const mayStayBusy = !load?.queueOpen || hasGap || isFar;
    return { slots, waitMs: this.availability.waitWhenFullMs(site) + stagingMs, mayStayBusy };
  }

  /** `home` is the option that the peer competes with, if the task may run at home. */
  atPeer(group: PlacementGroup, site: SiteId, home: SiteOption | undefined): SiteOption | Obstacle {
    const capMs = this.peers.get(site).terms?.maxTimeMs;
    if (home && capMs !== undefined && this.#likelyOutlasts(group, site, capMs)) return 'time-cap';
    const option = home?.idle ? this.#ifClearlyQuicker(group, site, home) : this.#atPeer(group, site);
    if (typeof option === 'string') return option;
    const obstacle = this.#transferObstacle(group, option, home);
    if (obstacle) return obstacle;
    return home && !home.idle && isNotWorthTransfer(option.forecast, home.forecast) ? 'too-far' : option;
  }

  /** An idle home is certain, so the peer must win even if it is two standard deviations slower than predicted. */
  #ifClearlyQuicker(group: PlacementGroup, site: SiteId, home: SiteOption): SiteOption | Obstacle {
    const limitMs = CLEARLY_QUICKER * costMs(home.forecast);
    const { likelyMs, doubt } = this.predictor.predict(group.job.features, site);
    if (likelyMs * Math.exp(2 * doubt) >= limitMs) return 'no-quicker';
    // A lone task does not wait for a check, so the peer must also win if it has evicted the files.
    const option = this.#atPeer(group, site, group.movable === 1);
    return typeof option === 'string' || costMs(option.forecast) < limitMs ? option : 'no-quicker';
  }

  #transferObstacle(
    group: PlacementGroup,
    { forecast }: SiteOption,
    home: SiteOption | undefined,
  ): Obstacle | undefined {
    const { job } = group;
    const { site } = forecast;
    const { state } = this.transfers.shared(job, site);
    if (state === 'under-way') return 'awaits-inputs';
    // A lone task would start at once at an idle home, so it can go only with its files.
    if (state === 'ready' || (home?.idle && group.movable === 1)) return undefined;
    if (state === 'unchecked') return 'checking-files';
    if (!this.gain.isWorthSending(group, forecast, home?.forecast)) return 'slow-transfer';
    return this.transfers.mayPrefetch(job, site) ? 'lacks-files' : undefined;
  }

  /** A default guess is not evidence, and must not keep a new kind of job away from every site that has a cap. */
  #likelyOutlasts({ job }: PlacementGroup, site: SiteId, capMs: number): boolean {
    const prediction = this.predictor.predict(job.features, site);
    return prediction.likelyMs > capMs && prediction.basis !== 'default';
  }

  #atPeer(group: PlacementGroup, site: SiteId, assumeEvicted = false): SiteOption | Obstacle {
    const obstacle = this.availability.obstacleFor(group, site);
    if (obstacle) return obstacle;

    const { unanswered, running } = this.attempts.peek(site);
    const prediction = this.predictor.predict(group.job.features, site);
    const idle = this.availability.hasGap(group, site, prediction);
    const waitMs = idle
      ? 0
      : (this.peers.waitMs(site) ?? 0) + (unanswered.size * prediction.likelyMs) / Math.max(1, running);
    const startWithinMs = idle ? 0 : this.availability.maxQueueWaitMs(group, site, prediction, waitMs);
    if (startWithinMs === undefined) return 'full';

    // Each time that the site fails to start a task as promised, we lose the time until its next advert.
    const punctualChance = this.reputation.standing(site).punctual.chance;
    const lostMs = (this.context.settings.advertIntervalMs * (1 - punctualChance)) / punctualChance;
    const transfer = this.#transferTo(group, site, assumeEvicted);
    const forecast = this.#forecast(group, prediction, site, waitMs + lostMs, transfer);
    return {
      forecast,
      prediction,
      startWithinMs,
      idle,
      queueMs: waitMs,
      gapCpus: idle ? this.peers.get(site).widestGapCpus : undefined,
      isProbe: this.reputation.isDueProbe(site, group.job.record.id),
    };
  }

  #transferTo(group: PlacementGroup, site: SiteId, assumeEvicted = false): TransferForecast | undefined {
    const { job } = group;
    if (job.inputBytes === 0) return undefined;
    const own = job.inputsOf(job.nextIndex(group) ?? -1).inputs;
    return this.transfers.ofTask(site, this.transfers.shared(job, site, assumeEvicted), own);
  }

  #forecast(
    { job }: PlacementGroup,
    prediction: Prediction,
    site: SiteId,
    waitMs: number,
    transfer?: TransferForecast,
  ): Forecast {
    const stagingMs =
      site === this.context.settings.self ? 0 : this.delays.startMs(site) + (transfer?.ms ?? 0);
    const { likelyMs, doubt } = prediction;
    const terms = this.survival.termsAt(job, site, prediction);
    const survival = survivalOf(terms);
    const forecast: Forecast = {
      site,
      waitMs: Math.round(waitMs),
      stagingMs: Math.round(stagingMs),
      transfer,
      runtimeMs: Math.ceil(likelyMs),
      doubt: round(doubt, 3),
      basis: this.predictor.basisAt(job.features, site, prediction),
      survival: Math.max(MIN_SURVIVAL, round(survival, 3)),
      terms: terms === CERTAIN ? undefined : terms,
    };
    const { deadlineMs, submittedAt } = job.record;
    if (deadlineMs !== undefined) {
      const availableMs = submittedAt + deadlineMs - this.context.now.wallMs;
      const inTime = prediction.runtimes.shareWithin(
        (availableMs - waitMs - stagingMs) / prediction.slowness,
      );
      forecast.deadlineChance = round(survival * inTime, 3);
    }
    return forecast;
  }
}

/** The draw is repeated while a task waits, so without this check such a peer would eventually win by chance. */
function isNotWorthTransfer(peer: Forecast, home: Forecast): boolean {
  return peer.stagingMs > home.waitMs && costMs(peer) > costMs(home);
}

/** The expected time to a successful result. A task that survives with chance p takes 1/p tries on average. */
export function costMs({ waitMs, stagingMs, runtimeMs, survival }: Forecast): number {
  return (waitMs + stagingMs + runtimeMs) / survival;
}
