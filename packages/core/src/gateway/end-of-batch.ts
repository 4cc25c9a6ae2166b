import type { GuestPrefetches } from '../attempts/guest-prefetches.ts';
import type { Outbox } from '../attempts/outbox.ts';
import type { PrefetchRequests } from '../attempts/prefetch-requests.ts';
import type { Context } from '../context/context.ts';
import type { Estimator } from '../estimates/estimator.ts';
import type { Rechecker } from '../handoff/rechecker.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { Introductions } from '../joining/introductions.ts';
import type { Links } from '../links/links.ts';
import type { Placer } from '../placement/placer.ts';
import type { HeardVersions } from '../recovery/heard-versions.ts';
import type { RollbackDetector } from '../recovery/rollback-detector.ts';
import type { PeerTable } from '../sites/peer-table.ts';
import type { CopyTable } from '../travel/reports/copy-table.ts';

/** The work that runs once at the end of each batch, so that a burst of events costs one round of placement. */
export class EndOfBatch {
  constructor(
    private readonly context: Context,
    private readonly introductions: Introductions,
    private readonly links: Links,
    private readonly peers: PeerTable,
    private readonly jobs: JobTable,
    private readonly placer: Placer,
    private readonly estimator: Estimator,
    private readonly rechecker: Rechecker,
    private readonly outbox: Outbox,
    private readonly prefetches: PrefetchRequests,
    private readonly guestPrefetches: GuestPrefetches,
    private readonly rollbacks: RollbackDetector,
    private readonly heard: HeardVersions,
    private readonly copies: CopyTable,
  ) {}

  run(): void {
    const { context, jobs, peers, placer, estimator, outbox, introductions, links } = this;
    introductions.flush();
    links.review();
    const changed = jobs.takeChanged();
    placer.round(changed, peers.takeChanged());
    for (const job of changed) {
      estimator.onChange(job);
      this.rechecker.onChange(job);
      this.copies.onJobChanged(job);
      context.notify({ kind: 'job-changed', job: job.record.id });
      if (job.needsInputsNow) context.notify({ kind: 'inputs-due', job: job.record.id });
    }
    // Discard the changes that placement itself has just made, since they need no further round.
    jobs.takeChanged();
    links.review();
    outbox.flush();
    this.prefetches.flush();
    this.guestPrefetches.review();
    this.rollbacks.review();
    this.heard.flush();
  }
}
