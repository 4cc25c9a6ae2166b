import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { JobRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import { escapeGlob, fillIn, IndexSet, normaliseRanges } from '@intertie/core';
import { LIMITS, parentsOf, withParents } from '@intertie/protocol';
import { gather, type LinkContext, type LocalEntry } from '../files/gather.ts';
import type { Hashed } from '../files/upload.ts';
import { AbsentInputs, type InputNames } from './input-names.ts';
import type { JobPlan } from './plan.ts';

export interface JobInputs {
  shared: Map<string, LocalEntry>;
  /** The inputs of each single task. The array is empty if all inputs are shared. */
  own: LocalEntry[][];
  /** The files that --each matched, one for each task. */
  items: string[] | undefined;
  /** The names are set only for a job with --after or --after-any. */
  names?: InputNames;
  /** The patterns of --out, with links to directories resolved. */
  outputs?: string[];
}

export async function gatherInputs(plan: JobPlan): Promise<JobInputs> {
  const { request, items, inputPaths, generated } = plan;
  const directories = request.outputs?.flatMap(parentsOf);
  const absent = new AbsentInputs(request.inputNames);
  const shared = await gather(await absent.present(inputPaths.shared), { directories });
  for (const file of generated) shared.set(file.path, file);
  const hasOwn = items !== undefined || inputPaths.perTask.length > 0;
  const own = hasOwn ? await gatherPerTask(plan, { shared, directories }, absent) : [];
  const outputs = request.outputs?.map((pattern) => throughLink(pattern, shared));
  return { shared, items, own, outputs, names: absent.namesWith(entriesOf({ shared, own, items })) };
}

/** Writing into a linked directory does not change the link, so the pattern must name the directory itself. */
function throughLink(pattern: string, shared: JobInputs['shared']): string {
  if (shared.get(pattern)?.kind !== 'link' || !existsSync(`${pattern}/`)) return pattern;
  return escapeGlob(relative('.', realpathSync(pattern))) || '*';
}

export function entriesOf({ shared, own }: JobInputs): LocalEntry[] {
  return [...shared.values(), ...own.flat()];
}

export function inputsRequest(
  { shared, own, items, names, outputs }: JobInputs,
  { entryOf }: Hashed,
): Pick<JobRequest, 'inputs' | 'taskInputs' | 'inputNames' | 'outputs'> {
  return {
    inputs: [...shared.values()].map(entryOf),
    inputNames: names,
    outputs,
    taskInputs: own.map((entries, position) => ({ item: items?.[position], files: entries.map(entryOf) })),
  };
}

async function gatherPerTask(
  { indices: ranges, items, inputPaths }: JobPlan,
  linkContext: LinkContext & Pick<JobInputs, 'shared'>,
  absent: AbsentInputs,
): Promise<LocalEntry[][]> {
  const { shared } = linkContext;
  const indices = new IndexSet(normaliseRanges(ranges));
  const sharedPaths = new Set([...shared.keys()].flatMap(withParents));
  const isShared = (path: string): boolean =>
    sharedPaths.has(path) || parentsOf(path).some((parent) => shared.get(parent)?.kind === 'link');
  const tasks: LocalEntry[][] = [];
  let files = 0;
  for (let position = 0; position < indices.size; position++) {
    const item = items?.[position];
    const paths = await absent.present(inputPaths.perTask, (path) =>
      fillIn(path, indices.at(position), item),
    );
    const named = item ? [item, ...paths] : paths;
    const own = [...(await gather(named, linkContext)).values()].filter(({ path }) => !isShared(path));
    tasks.push(own);
    files += own.length;
    if (files > LIMITS.ownInputFiles) {
      throw new UserError(
        `The tasks have more than ${LIMITS.ownInputFiles} inputs of their own in all. Split the job, or pack them with tar.`,
      );
    }
  }
  return tasks;
}
