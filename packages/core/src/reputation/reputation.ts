import type { Rating, Ratings, SiteId } from '@intertie/protocol';
import type { Context, Stored } from '../context/context.ts';
import type { JobId } from '../context/numbering.ts';
import { getOrCreate } from '../util/collections.ts';
import { HOUR_MS } from '../util/time.ts';
import { GossipedRatings, type GossipedRatingTables, NO_REPORTS, warns } from './gossiped-ratings.ts';
import { type Aspect, OwnRatings, type OwnRatingTables } from './own-ratings.ts';
import { Probes } from './probes.ts';
import { isTooLow, rightScoreOf, type Score, scoreOf } from './scores.ts';
import { Suspicions, type TaskRef } from './suspicions.ts';

const PROVEN_SUCCESSES = 3;
const ALLOWANCE = { initial: 16, perSuccess: 4, perFailure: 8 };
const FAILURES_WORTH_GOSSIP = 0.25;
/** Evidence decays over days, so a computed standing can be cached for this long. */
const STANDING_CACHE_MS = HOUR_MS;

export type Avoidance = keyof typeof AVOIDANCE_WORDS;

export const AVOIDANCE_WORDS = {
  'wrong-results': 'other sites have outvoted too many of its results',
  fails: 'it has spoiled too many of our tasks',
  reported: 'other sites report that it spoils their tasks',
  suspected: 'several jobs have failed there, and are being tried elsewhere to see who is to blame',
};

export interface Standing extends Record<Aspect, Score> {
  /** The factor by which other sites' reports lower the chance that the site finishes a task. */
  reportsFactor: number;
  /** Enough tasks have succeeded at the site for us to believe it when it reports a task's failure. */
  proven: boolean;
  /** How many of our tasks the site may hold at once. */
  allowance: number;
  avoided: Avoidance | undefined;
  /** When the next probe is due, if the site is avoided. */
  probeAtMs: number | undefined;
}

export type ReputationTables = OwnRatingTables & GossipedRatingTables;

/** Says how far each site can be relied on, this one included. docs/implementers/reputation.md has the method. */
export class Reputation {
  readonly #own: OwnRatings;
  readonly #gossiped: GossipedRatings;
  readonly #probes: Probes;
  readonly #suspicions = new Suspicions();
  #standings = new Map<SiteId, Standing>();
  #freshUntilMs = 0;
  #knowsOfFailures: boolean;

  constructor(
    private readonly context: Context<ReputationTables>,
    stored: Stored<ReputationTables>,
  ) {
    this.#own = new OwnRatings(context, stored);
    this.#gossiped = new GossipedRatings(context, this.#own, stored);
    this.#probes = new Probes(context);
    this.#knowsOfFailures =
      this.#gossiped.hasWarnings ||
      [...stored.experience.values()].some(({ finishes, right }) => finishes.failures + right.failures > 0);
  }

  /** False while no failure of any site is known, which lets callers skip all checks of reputation. */
  get knowsOfFailures(): boolean {
    return this.#knowsOfFailures;
  }

  standing(site: SiteId): Standing {
    if (this.context.nowMs >= this.#freshUntilMs) this.#clearCache();
    return getOrCreate(this.#standings, site, () => this.#compute(site));
  }

  isDueProbe(site: SiteId, job: JobId): boolean {
    const probeAtMs = this.#knowsOfFailures ? this.standing(site).probeAtMs : undefined;
    if (probeAtMs === undefined) return false;
    return (
      this.context.nowMs >= probeAtMs ||
      (this.#suspicions.onlyOtherJobFailed(site, job) && this.#probes.isPastMinPause(site))
    );
  }

  isPausedFor(site: SiteId, job: JobId): boolean {
    return this.#suspicions.pauses(site, job);
  }

  /** How much the site's ratings of others count, from zero to one. Undefined if it has sent none. */
  credibilityOf(reporter: SiteId): number | undefined {
    return this.#gossiped.credibilityOf(reporter);
  }

  /** `succeeded` may be false only if the site is to blame. Returns whether our ratings should be gossiped now. */
  record(site: SiteId, aspect: Aspect, succeeded: boolean, failingJob?: JobId): boolean {
    this.#own.record(site, aspect, succeeded);
    if (aspect === 'finishes' && succeeded) this.#suspicions.clear(site);
    else if (aspect !== 'punctual' && !succeeded) this.#suspicions.blamed(site, failingJob);
    this.#standings.delete(site);
    if (aspect === 'punctual') return false;
    this.#knowsOfFailures ||= !succeeded;
    if (!this.#knowsOfFailures) return false;
    // A further success at a site that nobody doubts is not gossiped until some other rating changes.
    const { firstHand, hearsay } = this.standing(site)[aspect];
    return (
      !succeeded ||
      (firstHand.failures + hearsay.failures >= FAILURES_WORTH_GOSSIP && isMilestone(firstHand.successes))
    );
  }

  /** Notes a failure that may be the user's error. It changes no rating until a second site has tried the task. */
  suspect(site: SiteId, task: TaskRef): void {
    this.#suspicions.add(site, task);
    this.#standings.delete(site);
    this.#knowsOfFailures = true;
  }

  dropSuspicion(site: SiteId, task: TaskRef): void {
    this.#suspicions.drop(site, task);
    this.#standings.delete(site);
  }

  sentTo(site: SiteId): void {
    if (!this.#knowsOfFailures || !this.standing(site).avoided) return;
    this.#probes.sent(site);
    this.#standings.delete(site);
  }

  /** Drops the ratings that a removed member gave. */
  forgetRatingsBy(reporter: SiteId): void {
    this.#gossiped.forget(reporter);
    this.#standings.clear();
  }

  receive(reporter: SiteId, ratings: Ratings): void {
    for (const site of this.#gossiped.receive(reporter, ratings)) this.#standings.delete(site);
    this.#knowsOfFailures ||= ratings.ratings.some(warns);
  }

  ratings(): Rating[] {
    return this.#own.ratings();
  }

  #clearCache(): void {
    this.#freshUntilMs = this.context.nowMs + STANDING_CACHE_MS;
    this.#standings = new Map();
    this.#gossiped.reconsider();
  }

  #compute(site: SiteId): Standing {
    const own = this.#own.of(site);
    const reported = this.#knowsOfFailures ? this.#gossiped.about(site) : NO_REPORTS;
    const finishes = scoreOf('finishes', own.finishes, reported.finishes);
    const right = rightScoreOf(own.right, reported.right);
    const seen = scoreOf('finishes', own.finishes);
    let avoided: Avoidance | undefined;
    if (isTooLow('right', right)) avoided = 'wrong-results';
    else if (isTooLow('finishes', finishes)) avoided = isTooLow('finishes', seen) ? 'fails' : 'reported';
    else if (this.#suspicions.pausesAll(site)) avoided = 'suspected';
    this.#probes.setAvoided(site, avoided !== undefined);

    const latest = avoided === 'wrong-results' ? own.right : own.finishes;
    const isRecovering = latest.run > 0 && !this.#suspicions.any(site);
    const successes = Math.max(own.finishes.successes, own.trackRecord);
    const earned = ALLOWANCE.perSuccess * successes - ALLOWANCE.perFailure * own.finishes.failures;
    return {
      finishes,
      punctual: scoreOf('punctual', own.punctual),
      right,
      reportsFactor: finishes.chance / seen.chance,
      proven: (!avoided || avoided === 'suspected') && Math.round(own.finishes.successes) >= PROVEN_SUCCESSES,
      allowance: Math.max(1, Math.round(ALLOWANCE.initial + earned)),
      avoided,
      probeAtMs: this.#probes.dueAtMs(site, isRecovering, reported),
    };
  }
}

/** Each success changes a rating less than the one before, so only the 1st, 2nd, 4th, 8th... are gossiped. */
function isMilestone(successes: number): boolean {
  return Number.isInteger(Math.log2(Math.round(successes)));
}
