import { isNewer, type Rating, type Ratings, type SiteId, type Version } from '@intertie/protocol';
import type { Context, Stored } from '../context/context.ts';
import { capped, type Evidence, NO_EVIDENCE, scaled, shareOf, sum, weightOf } from './evidence.ts';
import { type OwnRatings, ratingDecay } from './own-ratings.ts';
import { isTooLow, scoreOf } from './scores.ts';

const MAX_WEIGHT_PER_REPORTER = 10;
/** Two sites' ratings are compared with full weight once each rests on this many outcomes. */
const COMPARABLE_WEIGHT = 5;
const MAX_AGREEING_DIFFERENCE = 0.3;
const COST_OF_DISAGREEING = 4;
/** This is low, because a true report of a repair also disagrees with the failures that we have seen. */
const MIN_CREDIBILITY_FOR_SUCCESS = 0.03;

/** What other members report about one site, each weighted by its credibility. */
export interface ReportedEvidence {
  finishes: Evidence;
  right: Evidence;
  /** How many of the reporters avoid the site. */
  avoiders: number;
  /** The latest success at the site that was reported by a credible member which does not avoid it. */
  lastSuccessAtMs: number;
}

interface Report {
  version: Version;
  ratings: Map<SiteId, Rating>;
  heardAtMs: number;
  /** Cached until `reconsider`. */
  credibility?: number;
}

export const NO_REPORTS: ReportedEvidence = {
  finishes: NO_EVIDENCE,
  right: NO_EVIDENCE,
  avoiders: 0,
  lastSuccessAtMs: -Infinity,
};

function rightOf({ right, wrong }: Rating): Evidence {
  return { successes: right, failures: wrong };
}

export type GossipedRatingTables = { hearsay: Ratings };

/** Each member's latest ratings of the others. */
export class GossipedRatings {
  readonly #reports = new Map<SiteId, Report>();

  constructor(
    private readonly context: Context<GossipedRatingTables>,
    private readonly own: OwnRatings,
    stored: Stored<GossipedRatingTables>,
  ) {
    for (const [reporter, { version, ratings }] of stored.hearsay) {
      // We do not know how long the gateway was down, so no stored success counts as recent.
      const undated = ratings.map((rating) => ({ ...rating, succeededAgoMs: undefined }));
      this.#keep(reporter as SiteId, { version, ratings: undated });
    }
  }

  get hasWarnings(): boolean {
    return [...this.#reports.values()].some(({ ratings }) => [...ratings.values()].some(warns));
  }

  /** Stores a member's ratings, and returns the sites whose rating has changed. */
  receive(reporter: SiteId, { version, ratings }: Ratings): SiteId[] {
    const known = this.#reports.get(reporter);
    if (!isNewer(version, known?.version)) return [];
    const report = this.#keep(reporter, { version, ratings });
    this.context.put('hearsay', reporter, { version, ratings });
    const withdrawn = [...(known?.ratings.keys() ?? [])].filter((site) => !report.ratings.has(site));
    const changed = [...report.ratings.values()].filter((rating) =>
      hasRisen(rating, known?.ratings.get(rating.site)),
    );
    return [...withdrawn, ...changed.map(({ site }) => site)];
  }

  forget(reporter: SiteId): void {
    this.#reports.delete(reporter);
    this.context.delete('hearsay', reporter);
  }

  /** Clears the cached credibilities, since they depend on our own evidence, which changes. */
  reconsider(): void {
    for (const report of this.#reports.values()) report.credibility = undefined;
  }

  credibilityOf(reporter: SiteId): number | undefined {
    const report = this.#reports.get(reporter);
    return report && this.#credibility(report);
  }

  about(site: SiteId): ReportedEvidence {
    const reported = { ...NO_REPORTS };
    for (const report of this.#reports.values()) {
      const rating = report.ratings.get(site);
      if (!rating) continue;
      const credibility = this.#credibility(report);
      const weight = credibility * ratingDecay(this.context.nowMs - report.heardAtMs);
      const weighed = (evidence: Evidence): Evidence =>
        scaled(capped(evidence, MAX_WEIGHT_PER_REPORTER), weight);
      reported.finishes = sum(reported.finishes, weighed(rating));
      reported.right = sum(reported.right, weighed(rightOf(rating)));
      if (isAvoidedBy(rating)) reported.avoiders += weight;
      else if (rating.succeededAgoMs !== undefined && credibility >= MIN_CREDIBILITY_FOR_SUCCESS)
        reported.lastSuccessAtMs = Math.max(
          reported.lastSuccessAtMs,
          report.heardAtMs - rating.succeededAgoMs,
        );
    }
    return reported;
  }

  /** A reporter has one rating for each site, and its rating of itself is ignored. */
  #keep(reporter: SiteId, { version, ratings }: Ratings): Report {
    const others = new Map(ratings.map((rating) => [rating.site, rating]));
    others.delete(reporter);
    const report = { version, ratings: others, heardAtMs: this.context.nowMs, credibility: undefined };
    this.#reports.set(reporter, report);
    return report;
  }

  #credibility(report: Report): number {
    report.credibility ??= credibilityOf(report.ratings.values(), this.own);
    return report.credibility;
  }
}

export function warns({ failures, wrong }: Rating): boolean {
  return failures + wrong > 0;
}

/** Counts decay between reports, so only a count that has risen shows a new outcome. */
function hasRisen(rating: Rating, before: Rating | undefined): boolean {
  return (
    !before ||
    (['successes', 'failures', 'right', 'wrong'] as const).some((count) => rating[count] > before[count])
  );
}

/**
 * Whether the rating's author probably avoids the site. One failure and no success is enough, since the author also
 * receives other sites' warnings.
 */
function isAvoidedBy(rating: Rating): boolean {
  if (rating.failures === 0 && rating.wrong === 0) return false;
  return (
    rating.failures > rating.successes ||
    isTooLow('finishes', scoreOf('finishes', rating)) ||
    isTooLow('right', scoreOf('right', rightOf(rating)))
  );
}

/** How well a report agrees with our own observations, from zero to one. Its rating of our own site counts too. */
function credibilityOf(ratings: Iterable<Rating>, own: OwnRatings): number {
  let [agreed, disagreed] = [1, 0];
  const compare = (theirs: Evidence, ours: Evidence): void => {
    const weight = Math.min(weightOf(theirs), weightOf(ours), COMPARABLE_WEIGHT) / COMPARABLE_WEIGHT;
    if (weight === 0) return;
    if (Math.abs(shareOf(theirs) - shareOf(ours)) <= MAX_AGREEING_DIFFERENCE) agreed += weight;
    else disagreed += weight;
  };
  for (const rating of ratings) {
    const ours = own.of(rating.site);
    compare(rating, ours.finishes);
    compare(rightOf(rating), ours.right);
  }
  return (agreed / (agreed + COST_OF_DISAGREEING * disagreed)) ** 2;
}
