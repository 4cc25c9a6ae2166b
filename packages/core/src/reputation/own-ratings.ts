import { LIMITS, type Rating, type SiteId } from '@intertie/protocol';
import type { Context, Stored } from '../context/context.ts';
import { DAY_MS, decayFactor } from '../util/time.ts';
import type { Dated } from './evidence.ts';
import { decayed, NO_TALLY, type Tally, withOutcome } from './tally.ts';

const HALF_LIFE_MS = 7 * DAY_MS;
/** After a wrong result, the earlier right results count as at most this many. */
const RESULTS_REMEMBERED_AFTER_WRONG = 20;

/** Whether a site finishes what it takes, starts it when it said it would, and returns right results. */
export type Aspect = 'finishes' | 'punctual' | 'right';

export interface Experience extends Record<Aspect, Tally> {
  /** Counts successes, and is halved by each failure. It does not decay, so a partner need not prove itself monthly. */
  trackRecord: number;
}

const NO_EXPERIENCE: Experience = { finishes: NO_TALLY, punctual: NO_TALLY, right: NO_TALLY, trackRecord: 0 };

export function ratingDecay(ms: number): number {
  return decayFactor(ms, HALF_LIFE_MS);
}

export type OwnRatingTables = { experience: Experience & Dated };

/** Our own observations of each site, this one included. */
export class OwnRatings {
  readonly #bySite = new Map<SiteId, { experience: Experience; atMs: number }>();
  readonly #lastEndedAtMs = new Map<SiteId, number>();

  constructor(
    private readonly context: Context<OwnRatingTables>,
    stored: Stored<OwnRatingTables>,
  ) {
    for (const [site, { at, ...experience }] of stored.experience)
      this.#bySite.set(site as SiteId, { experience, atMs: context.monotonicOf(at) });
  }

  of(site: SiteId): Experience {
    const known = this.#bySite.get(site);
    if (!known) return NO_EXPERIENCE;
    const factor = ratingDecay(this.context.nowMs - known.atMs);
    const { finishes, punctual, right, trackRecord } = known.experience;
    return {
      finishes: decayed(finishes, factor),
      punctual: decayed(punctual, factor),
      right: decayed(right, factor),
      trackRecord,
    };
  }

  record(site: SiteId, aspect: Aspect, succeeded: boolean): void {
    const experience = { ...this.of(site) };
    const memory = aspect === 'right' && !succeeded ? RESULTS_REMEMBERED_AFTER_WRONG : undefined;
    experience[aspect] = withOutcome(experience[aspect], succeeded, {
      memory,
      comesInRuns: aspect === 'punctual',
    });
    if (aspect === 'finishes') {
      const before = experience.trackRecord;
      experience.trackRecord = succeeded ? Math.min(before + 1, LIMITS.guestsPerOrigin) : before / 2;
      this.#lastEndedAtMs.set(site, this.context.nowMs);
    }
    this.#bySite.set(site, { experience, atMs: this.context.nowMs });
    this.context.put('experience', site, { ...experience, at: this.context.now.wallMs });
  }

  /** What we gossip of other sites. If there are too many, those with the most failures are kept. */
  ratings(): Rating[] {
    const { settings, nowMs } = this.context;
    return [...this.#bySite.keys()]
      .filter((site) => site !== settings.self)
      .map((site): Rating => {
        const { finishes, right } = this.of(site);
        const endedAtMs = finishes.run > 0 ? this.#lastEndedAtMs.get(site) : undefined;
        return {
          site,
          successes: finishes.successes,
          failures: finishes.failures,
          right: right.successes,
          wrong: right.failures,
          succeededAgoMs: endedAtMs === undefined ? undefined : Math.round(nowMs - endedAtMs),
        };
      })
      .sort((a, b) => b.failures + b.wrong - a.failures - a.wrong || b.successes - a.successes)
      .slice(0, LIMITS.ratings);
  }
}
