import { isNewer, LIMITS, type Rating, type Ratings, type SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import { capped, type Evidence, NO_EVIDENCE, scaled, sum, weightOf } from './evidence.ts';
import type { Reputation, Standing } from './reputation.ts';

/** A member was invited, so it starts out believed, but only by a few tasks' worth. */
const PRIOR: Evidence = { successes: 4.75, failures: 0.25 };
const HALF_LIFE_MS = 6 * 3_600_000;
const MAX_WEIGHT_PER_REPORTER = 10;
const MAX_HEARSAY_WEIGHT = 20;
const PROVEN_SUCCESSES = 3;
const ALLOWANCE = { initial: 16, perSuccess: 4, perFailure: 8 };
/** More would allow no more than a host may hold anyway. */
const MAX_TRACK_RECORD = LIMITS.guestsPerOrigin / ALLOWANCE.perSuccess;
const NEWSWORTHY_FAILURES = 0.25;
const TRUSTED_SCORE = 0.75;
/** A draw stands this long, or asking again and again would let any site through. */
const DRAW_STANDS_MS = 60_000;

/**
 * Each site's reliability as a beta distribution over fading counts of successes and failures.
 * Others' ratings are capped, and give way as our own evidence grows.
 */
export class BetaReputation implements Reputation {
  readonly #firstHand = new Map<SiteId, { evidence: Evidence; trackRecord: number; atMs: number }>();
  readonly #reports = new Map<SiteId, Ratings>();
  /** By subject, then by reporter. */
  readonly #hearsay = new Map<SiteId, Map<SiteId, Evidence>>();
  #anyFailure = false;
  /** The sums of those, until one of them changes. */
  readonly #totals = new Map<SiteId, Evidence>();
  readonly #draws = new Map<SiteId, { trusted: boolean; untilMs: number }>();

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    for (const [site, { trackRecord, ...evidence }] of stored.evidence) {
      this.#anyFailure ||= evidence.failures > 0;
      this.#firstHand.set(site as SiteId, { evidence, trackRecord, atMs: context.nowMs });
    }
    for (const [reporter, ratings] of stored.hearsay) this.#index(reporter as SiteId, ratings);
  }

  standing(site: SiteId): Standing {
    const firstHand = this.#faded(site);
    const told = this.#told(site);
    const deference = MAX_WEIGHT_PER_REPORTER / (MAX_WEIGHT_PER_REPORTER + weightOf(firstHand));
    const hearsay = scaled(capped(told, MAX_HEARSAY_WEIGHT), deference);
    const all = sum(PRIOR, sum(firstHand, hearsay));
    const successes = Math.max(firstHand.successes, this.#firstHand.get(site)?.trackRecord ?? 0);
    const earned = ALLOWANCE.perSuccess * successes - ALLOWANCE.perFailure * firstHand.failures;
    return {
      score: all.successes / weightOf(all),
      firstHand,
      hearsay,
      proven: Math.round(firstHand.successes) >= PROVEN_SUCCESSES,
      allowance: Math.max(1, Math.round(ALLOWANCE.initial + earned)),
    };
  }

  trusts(site: SiteId): boolean {
    if (!this.#firstHand.get(site)?.evidence.failures && !this.#hearsay.has(site)) return true;
    const { score, firstHand, hearsay } = this.standing(site);
    if (score >= TRUSTED_SCORE) return true;
    const standing = this.#draws.get(site);
    if (standing && standing.untilMs > this.context.nowMs) return standing.trusted;
    // Thompson sampling: it passes as often as it is likely to finish more tasks than it spoils.
    const { successes, failures } = sum(PRIOR, sum(firstHand, hearsay));
    const trusted = this.context.random.beta(successes, failures) > 0.5;
    this.#draws.set(site, { trusted, untilMs: this.context.nowMs + DRAW_STANDS_MS });
    return trusted;
  }

  doubtsAny(): boolean {
    return this.#anyFailure || this.#hearsay.size > 0;
  }

  record(site: SiteId, succeeded: boolean): boolean {
    this.#anyFailure ||= !succeeded;
    const evidence = sum(this.#faded(site), { successes: Number(succeeded), failures: Number(!succeeded) });
    const before = this.#firstHand.get(site)?.trackRecord ?? 0;
    const trackRecord = succeeded ? Math.min(before + 1, MAX_TRACK_RECORD) : before / 2;
    this.#firstHand.set(site, { evidence, trackRecord, atMs: this.context.nowMs });
    this.context.put('evidence', site, {
      successes: evidence.successes,
      failures: evidence.failures,
      trackRecord,
    });
    // New evidence overturns only a draw that it speaks against.
    if (this.#draws.get(site)?.trusted !== succeeded) this.#draws.delete(site);
    // One more success of a site that nobody doubts is no news. It goes out with the next that is.
    return (
      evidence.failures >= NEWSWORTHY_FAILURES || this.standing(site).hearsay.failures >= NEWSWORTHY_FAILURES
    );
  }

  hear(reporter: SiteId, { version, ratings }: Ratings): void {
    const known = this.#reports.get(reporter);
    if (!isNewer(version, known?.version)) return;
    for (const { site } of known?.ratings ?? []) {
      const reporters = this.#hearsay.get(site);
      reporters?.delete(reporter);
      this.#totals.delete(site);
      if (reporters?.size === 0) this.#hearsay.delete(site);
    }
    this.#index(reporter, { version, ratings });
    this.context.put('hearsay', reporter, { version, ratings });
  }

  ratings(): Rating[] {
    return [...this.#firstHand.keys()]
      .filter((site) => site !== this.context.settings.self)
      .map((site) => ({ site, ...this.#faded(site) }))
      .sort((a, b) => b.failures - a.failures || b.successes - a.successes)
      .slice(0, LIMITS.ratings);
  }

  #told(site: SiteId): Evidence {
    const reporters = this.#hearsay.get(site);
    if (!reporters) return NO_EVIDENCE;
    const total = this.#totals.get(site) ?? [...reporters.values()].reduce(sum, NO_EVIDENCE);
    this.#totals.set(site, total);
    return total;
  }

  #faded(site: SiteId): Evidence {
    const known = this.#firstHand.get(site);
    return known
      ? scaled(known.evidence, 0.5 ** ((this.context.nowMs - known.atMs) / HALF_LIFE_MS))
      : NO_EVIDENCE;
  }

  #index(reporter: SiteId, report: Ratings): void {
    this.#reports.set(reporter, report);
    for (const { site, ...evidence } of report.ratings) {
      if (site === reporter) continue;
      this.#totals.delete(site);
      const reporters = this.#hearsay.get(site) ?? new Map<SiteId, Evidence>();
      this.#hearsay.set(site, reporters.set(reporter, capped(evidence, MAX_WEIGHT_PER_REPORTER)));
    }
  }
}
