import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { GuestPrefetches } from '../attempts/guest-prefetches.ts';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { AttemptKey, BackendUpdate } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import type { HomeAttempts } from '../handoff/home-attempts.ts';
import type { Host } from '../handoff/host.ts';
import type { Origin } from '../handoff/origin.ts';
import type { TermsPublisher } from '../handoff/terms-publisher.ts';
import type { FailureModel } from '../reputation/failure-model.ts';
import type { Advertiser } from '../sites/advertiser.ts';
import type { HomeSite } from '../sites/home-site.ts';

/** Passes updates from the back end and from file transfers to the owner of each attempt, ours or a guest. */
export class AttemptRouter {
  constructor(
    private readonly context: Context,
    private readonly site: HomeSite,
    private readonly failures: FailureModel,
    private readonly advertiser: Advertiser,
    private readonly terms: TermsPublisher,
    private readonly attempts: AttemptTable,
    private readonly guests: GuestTable,
    private readonly home: HomeAttempts,
    private readonly origin: Origin,
    private readonly host: Host,
    private readonly guestPrefetches: GuestPrefetches,
  ) {}

  onBackend({ changes, capacity }: BackendUpdate): void {
    const { context, site, failures, advertiser, terms, attempts, guests, home, host } = this;
    const hadClasses = site.capacity.nodeClasses;
    if (site.update(capacity)) advertiser.changed('advert');
    if (capacity.nodeClasses !== hadClasses) {
      failures.declare(context.settings.self, site.failureRates);
      terms.review();
    }
    for (const change of changes) {
      const entry = attempts.get(change.key);
      const guest = guests.get(change.key);
      if (entry) home.onBackend(entry, change);
      else if (guest) host.onBackend(guest, change);
    }
  }

  onFetched(key: AttemptKey, problem: string | undefined, missingBytes?: number[]): void {
    const { attempts, guests, origin, host } = this;
    const entry = attempts.get(key);
    const guest = guests.get(key);
    if (entry) origin.onFetched(entry, problem);
    else if (guest) host.onFetched(guest, problem);
    this.guestPrefetches.onFetched(key, problem, missingBytes);
  }
}
