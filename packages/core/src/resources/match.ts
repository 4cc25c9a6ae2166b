import { featureOfTag, lackedFeatures, type Needs, type NodeClass, type Profile } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import { isKnownToHave, partLacked } from './abi.ts';
import { fits, perRank, timesFitting } from './resources.ts';
import { tagMeeting } from './tags.ts';

export type Mismatch =
  | 'cpus'
  | 'memory'
  | 'gpus'
  | 'platform'
  | 'cpu-level'
  | 'programs'
  | 'system'
  | 'cpu-model'
  | 'tags'
  | 'out-of-date'
  | 'no-mounts'
  | 'no-copies'
  | 'no-nodes';

const CHECKS: [Mismatch, (node: NodeClass, needs: Needs) => boolean][] = [
  ['platform', (node, { platform }) => canExecute(node, { platform })],
  ['system', (node, { system }) => canExecute(node, { system })],
  ['cpu-model', (node, { cpuModel }) => canExecute(node, { cpuModel })],
  ['cpu-level', canExecute],
  ['gpus', (node, needs) => needs.gpus <= node.gpus],
  ['cpus', (node, needs) => needs.cpus <= node.cpus],
  ['memory', (node, needs) => needs.memoryBytes <= node.memoryBytes],
];

/** The features that an up-to-date site may lack. */
const MISMATCH_OF_FEATURE = new Map<string, Mismatch>([
  ['mounts', 'no-mounts'],
  ['tracing', 'no-copies'],
]);

export function suits(node: NodeClass | undefined, needs: Needs): boolean {
  return node !== undefined && fits(needs, node) && canExecute(node, needs);
}

/** What a node must be, whatever its size. */
export type NodeKind = Pick<Needs, 'platform' | 'cpuLevel' | 'system' | 'cpuModel'>;

/** Whether the node is known to be of the kind that the task asks for. */
export function canExecute(
  node: NodeKind | undefined,
  { platform, cpuLevel, system, cpuModel }: NodeKind,
): boolean {
  if (platform !== undefined && platform !== node?.platform) return false;
  if (system !== undefined && system !== node?.system) return false;
  if (cpuModel !== undefined && cpuModel !== node?.cpuModel) return false;
  return cpuLevel === undefined || isKnownToHave(node, { cpuLevel });
}

type Nodes = Pick<Profile, 'nodeClasses' | 'spansNodes'>;

/** Ranks on several nodes lose their private network, so they are spread only if no one node could hold them. */
export function mustSpan({ nodeClasses, spansNodes }: Nodes, needs: Needs): boolean {
  return spansNodes === true && (needs.ranks ?? 1) > 1 && !nodeClasses.some((node) => suits(node, needs));
}

/** How many of a task's ranks all the nodes could hold. */
function ranksHeld({ nodeClasses }: Nodes, needs: Needs): number {
  const each = perRank(needs);
  return sumBy(nodeClasses, (node) => (canExecute(node, needs) ? node.nodes * timesFitting(each, node) : 0));
}

/** Why a site could never run the task, however idle: the first need that none of its remaining nodes meets. */
export function mismatch(profile: Profile, needs: Needs): Mismatch | undefined {
  const { nodeClasses, tags, features } = profile;
  for (const tag of needs.tags) {
    const feature = featureOfTag(tag);
    if (feature === undefined && !tagMeeting(tag, tags)) return 'tags';
    if (feature !== undefined && !features?.includes(feature))
      return (isOutOfDate(profile) ? undefined : MISMATCH_OF_FEATURE.get(feature)) ?? 'out-of-date';
  }
  if (nodeClasses.some((node) => suits(node, needs))) return undefined;
  if (nodeClasses.length === 0) return 'no-nodes';
  if (mustSpan(profile, needs) && ranksHeld(profile, needs) >= (needs.ranks ?? 1)) return undefined;
  let nodes = nodeClasses;
  for (const [need, passes] of CHECKS) {
    nodes = nodes.filter((node) => passes(node, needs));
    if (nodes.length === 0) return need;
  }
  return undefined;
}

/** Also rules out the nodes that are too old for the job's programs. That is only a guess, so home is spared it. */
export function mismatchAtPartner(profile: Profile, needs: Needs): Mismatch | undefined {
  const unmet = mismatch(profile, needs);
  if (unmet || !needs.programs) return unmet;
  const nodeClasses = profile.nodeClasses.filter((node) => !partLacked(node, needs.programs));
  return mismatch({ ...profile, nodeClasses }, needs) && 'programs';
}

/** Whether a site lacks features that this version has. A site that has sent no advert yet does not count. */
export function isOutOfDate(profile: Profile | undefined): boolean {
  return profile !== undefined && lackedFeatures(profile.features).length > 0;
}

export function totalCpus({ nodeClasses }: Nodes): number {
  return sumBy(nodeClasses, ({ nodes, cpus }) => nodes * cpus);
}

/** How many such tasks the site could run at once. */
export function tasksHeld(profile: Profile, needs: Needs): number {
  if (mustSpan(profile, needs)) return Math.floor(ranksHeld(profile, needs) / (needs.ranks ?? 1));
  return sumBy(profile.nodeClasses, (node) =>
    suits(node, needs) ? node.nodes * timesFitting(needs, node) : 0,
  );
}

/** The CPUs of all the nodes that could run such a task. */
export function usableCpus(profile: Profile, needs: Needs): number {
  if (mustSpan(profile, needs)) return ranksHeld(profile, needs) * perRank(needs).cpus;
  return sumBy(profile.nodeClasses, (node) => (suits(node, needs) ? node.nodes * node.cpus : 0));
}
