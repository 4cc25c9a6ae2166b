import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { JobRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import { IndexSet, normaliseRanges } from '@intertie/core';
import { escapeGlob, LIMITS, parentsOf, type TaskValues, withParents } from '@intertie/protocol';
import { gather, type LinkContext } from '../files/gather.ts';
import type { Hashed } from '../files/hash-entries.ts';
import type { LocalEntry } from '../files/local-entry.ts';
import { AbsentInputs, type InputNames } from './input-names.ts';
import type { JobPlan } from './plan.ts';

export interface JobInputs {
  shared: Map<string, LocalEntry>;
  /** The inputs of each single task. The array is empty if all inputs are shared. */
  own: LocalEntry[][];
  /** Each task's file or cells. */
  values: TaskValues[] | undefined;
  /** The names are set only for a job that waits for others. */
  names?: InputNames;
  /** The patterns of --out, with links to directories resolved. */
  outputs?: string[];
}

export async function gatherInputs(plan: JobPlan): Promise<JobInputs> {
  const { request, sweep, inputPaths, generated, skips } = plan;
  const { values, table } = sweep;
  const directories = request.outputs?.flatMap(parentsOf);
  const absent = new AbsentInputs(request.inputNames, table?.columns);
  const { typed, matched } = await absent.present(inputPaths.shared);
  const shared = await gather(typed, { directories, skips }, matched);
  for (const file of generated) shared.set(file.path, file);
  const hasOwn = values !== undefined || inputPaths.perTask.length > 0;
  const own = hasOwn ? await gatherPerTask(plan, { shared, directories, skips }, absent) : [];
  const outputs = request.outputs?.map((pattern) => throughLink(pattern, shared));
  return { shared, values, own, outputs, names: absent.namesWith(entriesOf({ shared, own, values })) };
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
  { shared, own, values, names, outputs }: JobInputs,
  { entryOf }: Hashed,
): Pick<JobRequest, 'inputs' | 'taskInputs' | 'inputNames' | 'outputs'> {
  return {
    inputs: [...shared.values()].map(entryOf),
    inputNames: names,
    outputs,
    taskInputs: own.map((entries, position) => ({ ...values?.[position], files: entries.map(entryOf) })),
  };
}

async function gatherPerTask(
  { indices: ranges, sweep, inputPaths }: JobPlan,
  linkContext: LinkContext & Pick<JobInputs, 'shared'>,
  absent: AbsentInputs,
): Promise<LocalEntry[][]> {
  const { shared } = linkContext;
  const indices = new IndexSet(normaliseRanges(ranges));
  const sharedPaths = new Set([...shared.keys()].flatMap(withParents));
  const isShared = (path: string): boolean =>
    sharedPaths.has(path) || parentsOf(path).some((parent) => shared.get(parent)?.kind === 'link');
  const gatherOwn = async (position: number): Promise<Map<string, LocalEntry>> => {
    const values = sweep.values?.[position];
    const { typed, matched, listed } = await absent.present(inputPaths.perTask, indices.at(position), values);
    const needed = [values?.item ?? [], listed].flat().filter((path) => shared.get(path)?.kind !== 'file');
    const entries = await gather(typed, linkContext, [...needed, ...matched]);
    const withheld = needed.find((path) => path !== '.' && !entries.has(path));
    if (withheld === undefined) return entries;
    throw new UserError(
      `A task needs ${JSON.stringify(withheld)}, which is a credential or is covered by --leave-out. Leave that task out too, or send a credential on purpose by giving --in its name.`,
    );
  };
  const tasks: LocalEntry[][] = [];
  let files = 0;
  for (let position = 0; position < indices.size; position++) {
    const entries = await gatherOwn(position).catch((error) => {
      throw (error instanceof UserError && sweep.table?.errorAt(position, error.message)) || error;
    });
    const own = [...entries.values()].filter(({ path }) => !isShared(path));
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
