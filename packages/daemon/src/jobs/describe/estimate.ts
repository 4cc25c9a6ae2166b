import type { DecisionInfo, EstimateInfo, ProspectInfo, TransferInfo } from '@intertie/api';
import { formatDuration, formatSize } from '@intertie/common';
import type { Estimate, FinishEstimate, JobQueries, JobSpec, RuledOut } from '@intertie/core';
import type { SiteNames } from './job.ts';

/** Says why a site was ruled out, as the rest of a sentence that begins with the site's name. */
export type ObstacleWords = (ruledOut: RuledOut) => string;

export function obstacleWordsFor({ work, partOf, objective }: JobSpec, queries: JobQueries): ObstacleWords {
  // With this objective the gateway, and not the user, has restricted the module to one site.
  const isPinned = partOf !== undefined && objective === 'reliability';
  return (ruledOut) =>
    isPinned && ruledOut.obstacle === 'not-permitted'
      ? 'is not the site chosen for the whole job'
      : queries.obstacleWords(ruledOut, work.needs);
}

export function describeFinishEstimate({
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
  names: SiteNames,
  queries: JobQueries,
): EstimateInfo {
  return {
    ...describeFinishEstimate(estimate),
    sites: estimate.sites.map((each) => ({
      ...each,
      site: names.nameOf(each.site),
      ...describeFinishEstimate(each),
    })),
    ruledOut: describeRuledOut(estimate.ruledOut, names, obstacleWordsFor(spec, queries)),
  };
}

export function describeRuledOut(
  ruledOut: readonly RuledOut[],
  names: SiteNames,
  words: ObstacleWords,
): DecisionInfo['ruledOut'] {
  return ruledOut.map((each) => ({
    site: names.nameOf(each.site),
    obstacle: each.obstacle,
    reason: each.transfer
      ? `${words(each)} (${transferWords(each.transfer, each.obstacle === 'awaits-inputs')})`
      : words(each),
    transfer: each.transfer,
  }));
}

function transferWords({ bytes, totalBytes, ms }: TransferInfo, hasBegun: boolean): string {
  if (hasBegun) return `${formatSize(bytes)}, with about ${formatDuration(ms)} to go`;
  if (bytes === 0) return `it has all ${formatSize(totalBytes)} of the data`;
  const ofAll = bytes < totalBytes ? ` of ${formatSize(totalBytes)}` : '';
  return `${formatSize(bytes)}${ofAll} to send, in ${formatDuration(ms)}`;
}
