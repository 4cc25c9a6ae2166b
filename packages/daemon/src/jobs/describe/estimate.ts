import type { DecisionInfo, EstimateInfo, ProspectInfo } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import type { Estimate, FinishEstimate, Gateway, JobSpec, RuledOut, View } from '@intertie/core';
import type { Names } from './job.ts';

/** Gives the words that follow a site's name. */
export type ObstacleWords = (ruledOut: RuledOut) => string;

export function wordsFor({ work, partOf, objective }: JobSpec, view: View): ObstacleWords {
  // Such a module's sites were narrowed by the gateway, and not by its user.
  const isPinned = partOf !== undefined && objective === 'reliability';
  return (ruledOut) =>
    isPinned && ruledOut.obstacle === 'not-permitted'
      ? 'is not the site chosen for the whole job'
      : view.obstacleWords(ruledOut, work.needs);
}

export function describeProspect({
  earlyMs,
  likelyMs,
  lateMs,
  deadlineChance,
}: FinishEstimate): ProspectInfo {
  const [early, late] = [formatDuration(earlyMs), formatDuration(lateMs)];
  const range = early === late ? `about ${late}` : `${early} to ${late}`;
  return { earlyMs, likelyMs, lateMs, range, deadlineChance: deadlineChance ?? null };
}

export function describeEstimate(
  estimate: Estimate,
  spec: JobSpec,
  { members, view }: Gateway,
): EstimateInfo {
  return {
    ...describeProspect(estimate),
    sites: estimate.sites.map((each) => ({
      ...each,
      site: members.nameOf(each.site),
      ...describeProspect(each),
    })),
    ruledOut: describeRuledOut(estimate.ruledOut, members, wordsFor(spec, view)),
  };
}

export function describeRuledOut(
  ruledOut: readonly RuledOut[],
  names: Names,
  words: ObstacleWords,
): DecisionInfo['ruledOut'] {
  return ruledOut.map((each) => ({
    site: names.nameOf(each.site),
    obstacle: each.obstacle,
    reason: words(each),
  }));
}
