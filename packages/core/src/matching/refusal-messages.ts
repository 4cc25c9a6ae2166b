import {
  type Abi,
  compareVersions,
  featureOfTag,
  type Needs,
  type Profile,
  type SiteId,
} from '@intertie/protocol';
import { uniq } from 'es-toolkit';
import { OBSTACLE_WORDS, type Obstacle, type RuledOut } from '../jobs/decision.ts';
import type { JobSpec } from '../jobs/job.ts';
import { partLacked } from '../resources/abi.ts';
import type { NodeKind } from '../resources/match.ts';
import { otherVersionsOf, tagMeeting } from '../resources/tags.ts';

const MAX_SITES_NAMED = 5;
const MAX_VERSIONS_NAMED = 10;

const REMEDIES: Partial<Record<Obstacle, string>> = {
  cpus: 'lower --cpus',
  'no-nodes': 'start a worker',
  memory: 'lower --mem',
  gpus: 'lower --gpus',
  platform: 'change --platform',
  'cpu-level': 'lower or drop --cpu-level',
  programs: 'bring an --image, or add --platform any if the job does not run those programs',
  tags: 'check --needs',
  'out-of-date': "ask that site's administrator to upgrade",
  inputs: 'send smaller inputs',
  'not-permitted': 'allow more sites',
  'not-shared': "ask this site's administrator",
  'no-sandbox': "ask this site's administrator to install bubblewrap and restart the daemon",
  'no-mounts': `ask that site's administrator to install bubblewrap and set backend.isolation = "bubblewrap"`,
  'no-consent': 'add --forward',
  'not-welcome': "ask that site's administrator",
  'cpu-cap': 'lower --cpus',
  'time-cap': 'give a shorter --time',
  'no-advert': 'wait until it has connected',
};

/** Describes why a site is ruled out, and includes the limit or the tag concerned. */
export function describeObstacle(obstacle: Obstacle, needs: Needs, profile: Profile | undefined): string {
  const most = (resource: 'cpus' | 'gpus' | 'memoryBytes'): number =>
    Math.max(0, ...(profile?.nodeClasses ?? []).map((node) => node[resource]));
  if ((obstacle === 'cpus' || obstacle === 'gpus') && most(obstacle) < needs[obstacle]) {
    const unit = obstacle === 'cpus' ? 'CPU' : 'GPU';
    return `has at most ${most(obstacle)} ${unit}${most(obstacle) === 1 ? '' : 's'} on a node`;
  }
  if (obstacle === 'memory' && most('memoryBytes') < needs.memoryBytes) {
    return `has at most ${Math.floor(most('memoryBytes') / 2 ** 20)} MiB of memory on a node`;
  }
  if (obstacle === 'tags') return describeMissingTag(needs, profile?.tags ?? []);
  if (obstacle === 'platform') return `is ${profile?.nodeClasses[0]?.platform}, not ${needs.platform}`;
  if (obstacle === 'cpu-level' || obstacle === 'programs')
    return describeOldNodes(obstacle, needs, profile?.nodeClasses ?? []);
  if (obstacle === 'system' || obstacle === 'cpu-model')
    return describeOtherNodes(obstacle, needs, profile?.nodeClasses ?? []);
  return OBSTACLE_WORDS[obstacle];
}

function describeOtherNodes(
  obstacle: 'system' | 'cpu-model',
  needs: Needs,
  nodes: readonly NodeKind[],
): string {
  const [part, verb] =
    obstacle === 'system' ? (['system', 'runs the system'] as const) : (['cpuModel', 'has the CPU'] as const);
  const others = uniq(nodes.flatMap((node) => (node[part] === needs[part] ? [] : (node[part] ?? []))));
  if (others.length === 0) return OBSTACLE_WORDS[obstacle];
  return `${verb} ${others.slice(0, MAX_VERSIONS_NAMED).join(' and ')}, not ${needs[part]}`;
}

function describeOldNodes(obstacle: 'cpu-level' | 'programs', needs: Needs, nodes: readonly Abi[]): string {
  const wanted = obstacle === 'programs' ? needs.programs : { cpuLevel: needs.cpuLevel };
  const part = nodes.map((node) => partLacked(node, wanted)).find(Boolean);
  if (!part && obstacle === 'programs') return OBSTACLE_WORDS.programs;
  if (!part)
    return `does not know that any of its nodes has ${needs.cpuLevel} (behind Slurm, a node tells that when it runs a task, or slurm.cpu_level does)`;
  const has = uniq(nodes.flatMap((node) => (partLacked(node, wanted) && node[part]) ?? [])).sort(
    compareVersions,
  );
  const who = obstacle === 'programs' ? "the job's programs need" : 'the job needs';
  return `has ${has.join(' and ')}, and ${who} ${wanted?.[part]}`;
}

function describeMissingTag(needs: Needs, offered: readonly string[]): string {
  const missing = needs.tags.find((tag) => !featureOfTag(tag) && !tagMeeting(tag, offered));
  if (!missing) return OBSTACLE_WORDS.tags;
  const others = otherVersionsOf(missing, offered).slice(-MAX_VERSIONS_NAMED);
  return `lacks the tag ${missing}${others.length > 0 ? `, but has ${others.join(', ')}` : ''}`;
}

type DescribeSite = (site: SiteId) => { name: string; profile: Profile | undefined };

function describeSites(needs: Needs, ruledOut: readonly RuledOut[], describe: DescribeSite): string {
  const permitted = ruledOut.filter(
    ({ obstacle }) => obstacle !== 'not-permitted' && obstacle !== 'has-original',
  );
  const reasons = permitted.slice(0, MAX_SITES_NAMED).map(({ site, obstacle }) => {
    const { name, profile } = describe(site);
    return `${name} ${describeObstacle(obstacle, needs, profile)}`;
  });
  if (permitted.length > MAX_SITES_NAMED)
    reasons.push(`${permitted.length - MAX_SITES_NAMED} more do not fit either`);
  return reasons.join('; ');
}

/** It names no remedy, since the user of `intertie sbatch` has none of the flags of a job. */
export function noPartnerFitsMessage(
  needs: Needs,
  ruledOut: readonly RuledOut[],
  describe: DescribeSite,
): string {
  return `No partner could run a copy: ${describeSites(needs, ruledOut, describe) || 'this site has none that may receive it'}.`;
}

export function noSiteFitsMessage(
  needs: Needs,
  ruledOut: readonly RuledOut[],
  describe: DescribeSite,
): string {
  const remedies = new Set(ruledOut.flatMap(({ obstacle }) => REMEDIES[obstacle] ?? []));
  if ((needs.ranks ?? 1) > 1) remedies.add('lower --tasks');
  return `No known site could ever run this job: ${describeSites(needs, ruledOut, describe)}. To run it, ${[...remedies, 'join a site that can'].join(', or ')}.`;
}

/** Why the sites that fit cannot meet --min-reliability or --verify. At least one site must fit. */
export function reliabilityProblem(
  { minReliability = 0, verify }: Pick<JobSpec, 'minReliability' | 'verify'>,
  survivalBySite: ReadonlyMap<SiteId, number>,
  nameOf: (site: SiteId) => string,
): string | undefined {
  const [best, chance] = [...survivalBySite].reduce((a, b) => (b[1] > a[1] ? b : a));
  if (chance < minReliability) {
    const figure = Math.floor(chance * 10_000) / 10_000;
    return `No site is that reliable for this job: the best is ${nameOf(best)}, at ${figure}. Lower --min-reliability, or use shorter or narrower tasks.`;
  }
  if (
    verify !== undefined &&
    [...survivalBySite.values()].filter((each) => each >= minReliability).length < 2
  )
    return `--verify compares the results of different sites, and only ${nameOf(best)} can run this job. Allow more sites, or drop --verify.`;
  return undefined;
}
