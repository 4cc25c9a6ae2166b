import type { Outcome, SiteId } from '@intertie/protocol';
import type { OpenTask } from '../jobs/task.ts';
import { isSiteFailure } from '../jobs/verdict.ts';
import type { Features } from '../prediction/features.ts';
import type { PeerDelays } from '../prediction/peer-delays.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { Reputation } from '../reputation/reputation.ts';

/** Turns outcomes into runtimes and ratings. A failure counts only against a site that caused it. */
export class Learner {
  constructor(
    private readonly predictor: Predictor,
    private readonly delays: PeerDelays,
    private readonly reputation: Reputation,
    private readonly onNews: (site: SiteId) => void,
  ) {}

  observe(features: Features, site: SiteId, outcome: Outcome): void {
    if (outcome.cause === 'completed') {
      this.predictor.observe(features, site, outcome.runtimeMs);
      this.rate(site, true);
    } else if (isSiteFailure(outcome) && outcome.cause !== 'host-silent' && outcome.cause !== 'evicted') {
      // A silence is rated once where it is noticed, however many attempts it took with it. An
      // eviction is no fault.
      this.rate(site, false);
    }
  }

  observeDelay(site: SiteId, delayMs: number, bytes: number): void {
    this.delays.observe(site, delayMs, bytes);
  }

  /** The task has just succeeded. If that was the second opinion on a failure, the first site caused it. */
  confirmSuspicion(task: OpenTask): void {
    const [failure, success] = task.history.filter((past) => !isSiteFailure(past.outcome)).slice(-2);
    if (failure && success && failure.site === task.suspect && success.site !== failure.site) {
      this.rate(failure.site, false);
    }
  }

  rate(site: SiteId, succeeded: boolean): void {
    if (this.reputation.record(site, succeeded)) this.onNews(site);
  }
}
