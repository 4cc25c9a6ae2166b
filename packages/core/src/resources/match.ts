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
  | 'tags'
  | 'out-of-date'
  | 'no-mounts'
  | 'no-nodes';

const CHECKS: [Mismatch, (node: NodeClass, needs: Needs) => boolean][] = [
  ['platform', (node, { platform }) => canExecute(node, { platform })],
  ['cpu-level', canExecute],
  ['gpus', (node, needs) => needs.gpus <= node.gpus],
  ['cpus', (node, needs) => needs.cpus <= node.cpus],
  ['memory', (node, needs) => needs.memoryBytes <= node.memoryBytes],
];

export function suits(node: NodeClass | undefined, needs: Needs): boolean {
  return node !== undefined && fits(needs, node) && canExecute(node, needs);
}

/** Whether the node has the platform and the instruction set level that the user asked for. */
export function canExecute(
  node: Pick<NodeClass, 'platform' | 'cpuLevel'> | undefined,
  { platform, cpuLevel }: Pick<Needs, 'platform' | 'cpuLevel'>,
): boolean {
  if (platform !== undefined && platform !== node?.platform) return false;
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
      return feature === 'mounts' && !isOutOfDate(profile) ? 'no-mounts' : 'out-of-date';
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
