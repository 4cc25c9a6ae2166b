import { type Gap, LIMITS, type NodeClass } from '@intertie/protocol';
import { minBy } from 'es-toolkit';
import { commonAbi } from '../resources/abi.ts';
import { fits, type Resources } from '../resources/resources.ts';

type Hardware = Omit<NodeClass, 'nodes'>;

const SOFTWARE_AND_CPU = ['cpuLevel', 'libc', 'system', 'cpuModel'] as const;

function shapeOf({ cpus, memoryBytes, gpus, platform, cpuLevel, libc, system, cpuModel }: Hardware): string {
  return `${platform} ${cpuLevel} ${libc} ${system} ${cpuModel} ${cpus} ${memoryBytes} ${gpus}`;
}

/** Machines with GPUs and large machines come first, since a demanding task has few others to choose from. */
function largestFirst(a: Resources, b: Resources): number {
  return b.gpus - a.gpus || b.cpus - a.cpus || b.memoryBytes - a.memoryBytes;
}

/** A site's machines, as the few classes that an advert has room for. No class promises more than its nodes have. */
export class NodeClasses {
  readonly all: NodeClass[];
  readonly #indexOf = new Map<string, number>();

  constructor(machines: readonly Hardware[]) {
    const shapes = new Map<string, NodeClass>();
    for (const machine of machines.toSorted(largestFirst)) {
      const { cpus, memoryBytes, gpus, platform, cpuLevel, libc, system, cpuModel } = machine;
      const nodes = 1 + (shapes.get(shapeOf(machine))?.nodes ?? 0);
      shapes.set(shapeOf(machine), {
        nodes,
        cpus,
        memoryBytes,
        gpus,
        platform,
        cpuLevel,
        libc,
        system,
        cpuModel,
      });
    }
    const groups = [...shapes].map(([shape, nodeClass]) => ({ shapes: [shape], nodeClass }));
    while (groups.length > LIMITS.nodeClasses) mergeClosestClasses(groups);
    this.all = groups.map(({ nodeClass }) => nodeClass);
    for (const [index, group] of groups.entries())
      for (const shape of group.shapes) this.#indexOf.set(shape, index);
  }

  /** Returns this same object if nothing has changed, so that results that were cached for it stay valid. */
  updated(machines: readonly Hardware[]): NodeClasses {
    const fresh = new NodeClasses(machines);
    const described = (classes: NodeClasses): string => JSON.stringify([classes.all, [...classes.#indexOf]]);
    return described(fresh) === described(this) ? this : fresh;
  }

  /** Undefined if nothing is free, or the machine is of no class. */
  gapOn(machine: Hardware, { cpus, memoryBytes, gpus }: Resources, forMs?: number): Gap | undefined {
    const nodeClass = this.all.length === 1 ? 0 : this.#indexOf.get(shapeOf(machine));
    if (nodeClass === undefined || cpus <= 0 || memoryBytes < 0 || gpus < 0) return undefined;
    return { nodeClass, cpus, memoryBytes, gpus, forMs };
  }
}

/**
 * Counts the nodes of one group as those of the next smaller one, where that understates them the least.
 * If no group has a smaller one of its platform, the smallest is left out.
 */
function mergeClosestClasses(groups: { shapes: string[]; nodeClass: NodeClass }[]): void {
  const merges = groups.flatMap((from, at) => {
    const larger = from.nodeClass;
    const into = groups
      .slice(at + 1)
      .find(({ nodeClass }) => nodeClass.platform === larger.platform && fits(nodeClass, larger));
    if (!into) return [];
    const lost = (resource: keyof Resources): number =>
      1 - (into.nodeClass[resource] + 1) / (larger[resource] + 1);
    const isAlike = SOFTWARE_AND_CPU.every((part) => larger[part] === into.nodeClass[part]);
    return { at, from, into, loss: lost('cpus') + lost('memoryBytes') + lost('gpus') + (isAlike ? 0 : 1) };
  });
  const best = minBy(merges, ({ loss }) => loss);
  groups.splice(best?.at ?? -1, 1);
  if (!best) return;
  best.into.shapes.push(...best.from.shapes);
  Object.assign(best.into.nodeClass, commonAbi(best.into.nodeClass, best.from.nodeClass));
  for (const part of ['system', 'cpuModel'] as const)
    if (best.into.nodeClass[part] !== best.from.nodeClass[part]) best.into.nodeClass[part] = undefined;
  best.into.nodeClass.nodes += best.from.nodeClass.nodes;
}

/** Merges the equal gaps of different nodes, and keeps the largest that an advert has room for. */
export function mergeGaps(gaps: readonly Gap[]): Gap[] {
  const alike = new Map<string, Gap>();
  for (const gap of gaps) {
    const shape = `${gap.nodeClass} ${gap.cpus} ${gap.gpus} ${gap.forMs}`;
    const known = alike.get(shape);
    const memoryBytes = Math.min(gap.memoryBytes, known?.memoryBytes ?? gap.memoryBytes);
    alike.set(shape, { ...gap, memoryBytes, nodes: (gap.nodes ?? 1) + (known?.nodes ?? 0) });
  }
  return [...alike.values()].sort(largestFirst).slice(0, LIMITS.gaps);
}
