import { LIMITS } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import { countIndices, IndexSet, normaliseRanges } from '../jobs/index-set.ts';
import type { JobSpec } from '../jobs/job.ts';
import { indicesProblem, ownInputsProblem } from '../submission/spec-problems.ts';
import { aboutModule } from './modular-job.ts';

export type GraphModule = Pick<JobSpec, 'name' | 'indices' | 'takes'>;

const MODULE_NAME = /^[A-Za-z][\w-]{0,63}$/;

/** Sorts the modules topologically, keeping the given order where possible. A cycle is returned as [a, b, a]. */
export function inOrder<Module extends GraphModule>(
  modules: readonly Module[],
): { order: Module[] } | { cycle: string[] } {
  const named = new Map(modules.map((module) => [module.name, module]));
  const order = new Set<Module>();
  const visit = (module: Module | undefined, path: string[]): string[] | undefined => {
    if (!module || order.has(module)) return undefined;
    const { name, takes = [] } = module;
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    for (const feed of takes) {
      const cycle = feed.module === undefined ? undefined : visit(named.get(feed.module), [...path, name]);
      if (cycle) return cycle;
    }
    order.add(module);
    return undefined;
  };
  for (const module of modules) {
    const cycle = visit(module, []);
    if (cycle) return { cycle };
  }
  return { order: [...order] };
}

/** Why these modules cannot form a job, regardless of the sites. */
export function graphProblem(modules: readonly GraphModule[]): string | undefined {
  if (modules.length === 0)
    return 'The job has no modules. Give it one, under a heading such as [modules.first].';
  if (modules.length > LIMITS.modules)
    return `The job has ${modules.length} modules, and the limit is ${LIMITS.modules}. Make those that are alike one array.`;

  const named = new Map<string, GraphModule>();
  for (const module of modules) {
    const problem = nameProblem(module.name, named) ?? indicesProblem(module.indices);
    if (problem) return aboutModule(module.name, problem);
    named.set(module.name, module);
  }
  for (const module of modules) {
    const problem = feedsProblem(module, named);
    if (problem) return aboutModule(module.name, problem);
  }
  if (sumBy(modules, ({ indices }) => countIndices(indices)) > LIMITS.tasksPerJob)
    return `The modules have more than ${LIMITS.tasksPerJob.toLocaleString('en-US')} tasks in all, which is the limit. Split the job.`;
  const sorted = inOrder(modules);
  return 'cycle' in sorted
    ? `The modules form a cycle, so none of them could start: ${sorted.cycle.join(' after ')}. Remove one of those links.`
    : undefined;
}

function nameProblem(name: string, earlier: ReadonlyMap<string, GraphModule>): string | undefined {
  if (earlier.has(name)) return 'Another module has that name. Rename one.';
  if (MODULE_NAME.test(name)) return undefined;
  return 'A name is a letter and then up to 63 letters, digits, "-" and "_". Rename it.';
}

function feedsProblem(module: GraphModule, named: ReadonlyMap<string, GraphModule>): string | undefined {
  const seen = new Set<string>();
  for (const { module: name, paired, jobs } of module.takes ?? []) {
    if (name === undefined) continue;
    if (seen.has(name))
      return `It names ${JSON.stringify(name)} twice. Give that once, in after or in paired_with.`;
    seen.add(name);
    // A rerun uses the outputs of jobs that have ended, and its links were checked when those were submitted.
    if (jobs.length > 0) continue;
    const earlier = named.get(name);
    if (!earlier)
      return `It comes after ${JSON.stringify(name)}, and no module has that name. Choose from: ${[...named.keys()].filter((other) => other !== module.name).join(', ') || 'none'}.`;
    const problem = paired ? pairingProblem(module, earlier) : undefined;
    if (problem) return problem;
  }
  return undefined;
}

function pairingProblem(module: GraphModule, earlier: GraphModule): string | undefined {
  const ours = new IndexSet(normaliseRanges(module.indices));
  const problem = ownInputsProblem(ours.size);
  if (problem) return problem;
  const theirs = new IndexSet(normaliseRanges(earlier.indices));
  for (let position = 0; position < ours.size; position++) {
    if (theirs.positionOf(ours.at(position)) === undefined)
      return `It is paired with ${JSON.stringify(earlier.name)}, which has no task ${ours.at(position)}. Give both the same array, or use after.`;
  }
  return undefined;
}
