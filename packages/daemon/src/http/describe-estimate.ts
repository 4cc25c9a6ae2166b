import type { DecisionInfo, EstimateInfo, ProspectInfo } from '@intertie/api';
import { type Estimate, OBSTACLE_WORDS, type Prospect } from '@intertie/core';
import type { Names } from './describe-job.ts';

export type ObstacleWords = typeof OBSTACLE_WORDS;

export function describeProspect({ earlyMs, likelyMs, lateMs, deadlineChance }: Prospect): ProspectInfo {
  return { earlyMs, likelyMs, lateMs, deadlineChance: deadlineChance ?? null };
}

export function describeEstimate(estimate: Estimate, names: Names): EstimateInfo {
  return {
    ...describeProspect(estimate),
    sites: estimate.sites.map((each) => ({
      ...each,
      site: names.nameOf(each.site),
      ...describeProspect(each),
    })),
    ruledOut: describeRuledOut(estimate.ruledOut, names, OBSTACLE_WORDS),
  };
}

export function describeRuledOut(
  ruledOut: Estimate['ruledOut'],
  names: Names,
  words: ObstacleWords,
): DecisionInfo['ruledOut'] {
  return ruledOut.map(({ site, obstacle }) => ({
    site: names.nameOf(site),
    obstacle,
    reason: words[obstacle],
  }));
}
