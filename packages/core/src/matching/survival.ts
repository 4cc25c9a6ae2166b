import type { SiteId } from '@intertie/protocol';
import type { SurvivalTerms } from '../jobs/decision.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { Prediction, Predictor } from '../prediction/predictor.ts';
import { type FailureModel, nodesOf } from '../reputation/failure-model.ts';
import type { Reputation } from '../reputation/reputation.ts';
import { HOUR_MS } from '../util/time.ts';

export const CERTAIN: SurvivalTerms = { nodes: 1, link: 1, software: 1, job: 1, reports: 1 };

export function survivalOf({ nodes, link, software, job, reports }: SurvivalTerms): number {
  return nodes * link * software * job * reports;
}

/** Gives a task's chance of meeting no failure, from constant failure rates, its predicted runtime and its nodes. */
export class SurvivalModel {
  constructor(
    private readonly self: SiteId,
    private readonly predictor: Predictor,
    private readonly failures: FailureModel,
    private readonly reputation: Reputation,
  ) {}

  termsAt({ record, features }: OpenJob, site: SiteId, known?: Prediction): SurvivalTerms {
    const rates = this.failures.ratesAt(site);
    const isHome = site === this.self;
    const nodesPerHour = rates.nodePerHour * nodesOf(features.cpus, rates);
    const linkPerHour = isHome ? 0 : rates.linkPerHour;
    const jobPerHour = record.failuresPerHour ?? 0;
    const reports =
      isHome || !this.reputation.knowsOfFailures ? 1 : this.reputation.standing(site).reportsFactor;
    const perHour = nodesPerHour + linkPerHour + jobPerHour;
    if (perHour + rates.software === 0 && reports === 1) return CERTAIN;

    const { runtimes, slowness } = known ?? this.predictor.predict(features, site);
    const jointChance =
      perHour === 0 ? 1 : runtimes.meanOf((ms) => Math.exp((-perHour * slowness * ms) / HOUR_MS));
    // All three rates apply to the same uncertain runtime, so the joint chance is split in proportion to them.
    const term = (ratePerHour: number): number =>
      ratePerHour === 0 ? 1 : jointChance ** (ratePerHour / perHour);
    return {
      nodes: term(nodesPerHour),
      link: term(linkPerHour),
      software: 1 - rates.software,
      job: term(jobPerHour),
      reports,
    };
  }

  at(job: OpenJob, site: SiteId): number {
    return survivalOf(this.termsAt(job, site));
  }
}
