import type { AttemptId, SiteId } from '@intertie/protocol';
import { type AttemptNumber, isEarlier } from '../attempts/guest.ts';
import type { Context } from '../context/context.ts';
import type { Members } from '../membership/members.ts';

/**
 * Knows which guests this host may have run without keeping a record. Any start may follow a power cut, a restore or a
 * roll-back. So the host can promise that an attempt never started only if it was offered in the current epoch.
 */
export class RestoreFence {
  /** Each origin's first offer in this epoch. A site that has joined since the start needs no entry until it offers. */
  readonly #firstOffers: Map<string, { attempt: AttemptNumber; ownEpoch: number } | undefined>;

  constructor(
    private readonly context: Context,
    members: Members,
  ) {
    this.#firstOffers = new Map(members.all().map(({ site }) => [site, undefined]));
  }

  /** Each attempt is offered once and in rising order, so our records cover this attempt and all later ones. */
  onNewOffer(origin: SiteId, attempt: AttemptId): void {
    if (this.#firstOffer(origin)) return;
    const first = this.#firstOffers.has(origin) ? attempt : { epoch: 0, serial: 0 };
    this.#firstOffers.set(origin, { attempt: first, ownEpoch: this.context.epochs.current });
  }

  mayHaveRun(origin: SiteId, attempt: AttemptId): boolean {
    const first = this.#firstOffer(origin);
    return first ? isEarlier(attempt, first) : this.#firstOffers.has(origin);
  }

  #firstOffer(origin: SiteId): AttemptNumber | undefined {
    const first = this.#firstOffers.get(origin);
    return first?.ownEpoch === this.context.epochs.current ? first.attempt : undefined;
  }
}
