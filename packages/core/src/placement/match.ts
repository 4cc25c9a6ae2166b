import type { Needs, NodeClass, Profile } from '@intertie/protocol';
import { fits } from '../local-scheduling/resources.ts';

export type Mismatch = 'cpus' | 'memory' | 'gpus' | 'platform' | 'tags';

const CHECKS: [Mismatch, (node: NodeClass, needs: Needs) => boolean][] = [
  ['platform', (node, needs) => (needs.platform ?? node.platform) === node.platform],
  ['gpus', (node, needs) => needs.gpus <= node.gpus],
  ['cpus', (node, needs) => needs.cpus <= node.cpus],
  ['memory', (node, needs) => needs.memoryBytes <= node.memoryBytes],
];

export function suits(node: NodeClass | undefined, needs: Needs): boolean {
  return node !== undefined && fits(needs, node) && (needs.platform ?? node.platform) === node.platform;
}

/** Why a site could never run this, however idle: the first need that leaves none of its nodes. */
export function mismatch({ nodeClasses, tags }: Profile, needs: Needs): Mismatch | undefined {
  if (!needs.tags.every((tag) => tags.includes(tag))) return 'tags';
  if (nodeClasses.some((node) => suits(node, needs))) return undefined;
  let nodes = nodeClasses;
  for (const [need, passes] of CHECKS) {
    nodes = nodes.filter((node) => passes(node, needs));
    if (nodes.length === 0) return need;
  }
  return undefined;
}

/** The CPUs of all the nodes that could run this. */
export function usableCpus({ nodeClasses }: Profile, needs: Needs): number {
  return nodeClasses.reduce((sum, node) => sum + (suits(node, needs) ? node.nodes * node.cpus : 0), 0);
}
