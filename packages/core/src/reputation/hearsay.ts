import { isNewer, type Rating, type Ratings, type SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import { capped, type Evidence, NO_EVIDENCE, scaled, shareOf, sum, weightOf } from './evidence.ts';
import { type Experience, type FirstHand, fadingOver } from './first-hand.ts';
import { isTooLow, scoreOf } from './scores.ts';

const MAX_WEIGHT_PER_REPORTER = 10;
/** Two views are compared in full once each rests on this many outcomes. */
const COMPARABLE_WEIGHT = 5;
const AGREEING_GAP = 0.3;
const COST_OF_DISAGREEING = 4;
/** Low, since word of a repair is itself a disagreement with what we have seen. */
const CREDIBILITY_TO_VOUCH = 0.03;

/** What the others say of one site, each weighed by its credibility. */
export interface Told {
  finishes: Evidence;
  right: Evidence;
  /** How many of them avoid it. */
  warners: number;
  /** The latest success that a credible one, which trusts it, has told of. */
  vouchedAtMs: number;
}

export interface Digest {
  told: Map<SiteId, Told>;
  credibility: Map<SiteId, number>;
}

export const NOTHING_TOLD: Told = {
  finishes: NO_EVIDENCE,
  right: NO_EVIDENCE,
  warners: 0,
  vouchedAtMs: Number.NEGATIVE_INFINITY,
};

function rightOf({ right, wrong }: Rating): Evidence {
  return { successes: right, failures: wrong };
}

/** Each member's latest ratings of the others. */
export class Hearsay {
  readonly #reports = new Map<SiteId, Ratings & { heardAtMs: number }>();

  constructor(
    private readonly context: Context,
    private readonly firstHand: FirstHand,
    stored: OpenRecords,
  ) {
    for (const [reporter, report] of stored.hearsay) {
      // How long the gateway was down is not known, so none of it is recent.
      const ratings = report.ratings.map((rating) => ({ ...rating, succeededAgoMs: undefined }));
      this.#reports.set(reporter as SiteId, { ...report, ratings, heardAtMs: context.nowMs });
    }
  }

  get hasWarnings(): boolean {
    return [...this.#reports.values()].some(warns);
  }

  /** False for a report that is older than one already heard. */
  hear(reporter: SiteId, { version, ratings }: Ratings): boolean {
    if (!isNewer(version, this.#reports.get(reporter)?.version)) return false;
    // One voice for each reporter about each site, and none about itself.
    const others = new Map(ratings.map((rating) => [rating.site, rating]));
    others.delete(reporter);
    const report = { version, ratings: [...others.values()] };
    this.#reports.set(reporter, { ...report, heardAtMs: this.context.nowMs });
    this.context.put('hearsay', reporter, report);
    return true;
  }

  digest(): Digest {
    const digest: Digest = { told: new Map(), credibility: new Map() };
    const own = new Map(this.firstHand.sites().map((site) => [site, this.firstHand.of(site)]));
    for (const [reporter, { ratings, heardAtMs }] of this.#reports) {
      const credibility = credibilityOf(ratings, own);
      digest.credibility.set(reporter, credibility);
      const weight = credibility * fadingOver(this.context.nowMs - heardAtMs);
      const weighed = (evidence: Evidence): Evidence =>
        scaled(capped(evidence, MAX_WEIGHT_PER_REPORTER), weight);
      for (const rating of ratings) {
        const { finishes, right, warners, vouchedAtMs } = digest.told.get(rating.site) ?? NOTHING_TOLD;
        const avoids = isAvoidedBy(rating);
        const agoMs = avoids || credibility < CREDIBILITY_TO_VOUCH ? undefined : rating.succeededAgoMs;
        digest.told.set(rating.site, {
          finishes: sum(finishes, weighed(rating)),
          right: sum(right, weighed(rightOf(rating))),
          warners: warners + (avoids ? weight : 0),
          vouchedAtMs: agoMs === undefined ? vouchedAtMs : Math.max(vouchedAtMs, heardAtMs - agoMs),
        });
      }
    }
    return digest;
  }
}

export function warns({ ratings }: Ratings): boolean {
  return ratings.some(({ failures, wrong }) => failures + wrong > 0);
}

/** One that has never seen it succeed goes by others' warnings, and a single failure of its own bears them out. */
function isAvoidedBy(rating: Rating): boolean {
  if (rating.failures === 0 && rating.wrong === 0) return false;
  return (
    rating.failures > rating.successes ||
    isTooLow('finishes', scoreOf('finishes', rating)) ||
    isTooLow('right', scoreOf('right', rightOf(rating)))
  );
}

/** From zero to one: how well a report agrees with what we have seen, of our own site too. */
function credibilityOf(ratings: readonly Rating[], own: Map<SiteId, Experience>): number {
  let [agreed, disagreed] = [1, 0];
  const compare = (theirs: Evidence, ours: Evidence): void => {
    const weight = Math.min(weightOf(theirs), weightOf(ours), COMPARABLE_WEIGHT) / COMPARABLE_WEIGHT;
    if (weight === 0) return;
    if (Math.abs(shareOf(theirs) - shareOf(ours)) <= AGREEING_GAP) agreed += weight;
    else disagreed += weight;
  };
  for (const rating of ratings) {
    const ours = own.get(rating.site);
    if (!ours) continue;
    compare(rating, ours.finishes);
    compare(rightOf(rating), ours.right);
  }
  return (agreed / (agreed + COST_OF_DISAGREEING * disagreed)) ** 2;
}
