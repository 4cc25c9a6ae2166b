import type { Outcome, SiteId } from '@intertie/protocol';
import type { JobId } from '../context/numbering.ts';
import { CAUSE_FACTS } from '../jobs/causes.ts';
import type { OpenTask } from '../jobs/task.ts';
import { isSiteFailure } from '../jobs/verdict.ts';
import type { Features } from '../prediction/features.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { FailureModel } from '../reputation/failure-model.ts';
import type { Aspect } from '../reputation/own-ratings.ts';
import type { Reputation } from '../reputation/reputation.ts';

/** Turns outcomes into runtimes, ratings and failure rates. A failure counts only against a site that caused it. */
export class OutcomeRecorder {
  constructor(
    private readonly predictor: Predictor,
    private readonly reputation: Reputation,
    private readonly failures: FailureModel,
    private readonly onRatingChanged: (site: SiteId) => void,
  ) {}

  /** `ranMs` is the runtime that we believe. It is passed separately since a vanished attempt reports none. */
  observe(features: Features, site: SiteId, outcome: Outcome, ranMs: number): void {
    const { cause } = outcome;
    this.failures.expose(site, features.cpus, ranMs, cause);
    if (cause === 'completed') {
      this.predictor.observe(features, site, ranMs);
      this.rate(site, 'finishes', true);
    }
    // An expired lease is rated once by `Origin`, however many attempts it ended. An eviction is no fault.
    if (!isSiteFailure(outcome) || cause === 'host-silent' || cause === 'evicted') return;
    if (cause !== 'vanished') this.failures.blameSoftware(site);
    this.rate(site, 'finishes', false);
  }

  /** Notes that the task failed at `site` and will be tried elsewhere. Reaching a site's own limit is no fault. */
  suspect(task: OpenTask, site: SiteId, { cause }: Outcome): void {
    task.suspect = site;
    if (CAUSE_FACTS[cause].blame === 'task-or-site') this.reputation.suspect(site, task);
  }

  /** Called when the task has run a second time. If it succeeded at another site, the first site is to blame. */
  settleSuspicion(task: OpenTask): void {
    const { suspect } = task;
    if (!suspect) return;
    this.dropSuspicion(task);
    const [first, second] = task.history.filter((past) => !isSiteFailure(past.outcome)).slice(-2);
    if (first?.site !== suspect || CAUSE_FACTS[first.outcome.cause].blame !== 'task-or-site') return;
    if (second?.outcome.cause !== 'completed' || second.site === suspect) return;
    this.blame(suspect, task.job);
  }

  /** Blames the site for the failure of a task that has succeeded at another site. */
  blame(site: SiteId, job: JobId): void {
    this.failures.blameSoftware(site);
    if (this.reputation.record(site, 'finishes', false, job)) this.onRatingChanged(site);
  }

  dropSuspicion({ suspect, job, index }: OpenTask): void {
    if (suspect) this.reputation.dropSuspicion(suspect, { job, index });
  }

  rate(site: SiteId, aspect: Aspect, succeeded: boolean): void {
    if (this.reputation.record(site, aspect, succeeded)) this.onRatingChanged(site);
  }
}
