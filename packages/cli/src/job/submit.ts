import { type Client, type JobInfo, type JobRequest, UserError } from '@intertie/api';
import {
  countIndices,
  fillIn,
  type IndexRange,
  IndexSet,
  indicesProblem,
  normaliseRanges,
  ownInputsProblem,
} from '@intertie/core';
import { LIMITS, parentsOf } from '@intertie/protocol';
import { UsageError } from '../errors.ts';
import { expand, gather, type LocalEntry, withinTask } from '../files/gather.ts';
import { upload } from '../files/upload.ts';
import type { JobOptions } from './options.ts';
import { readScript } from './script.ts';

export interface Invocation {
  words: string[];
  /** They followed "--", and so are a command and not a script. */
  isCommand: boolean;
  /** Somebody waits for it, so a job of one task is interactive. */
  attended?: boolean;
}

/** Checks all that it can before it sends a byte, and resolves once the job is durable. */
export async function submitJob(
  client: Client,
  { words, isCommand, attended }: Invocation,
  options: JobOptions,
): Promise<JobInfo> {
  const [first, ...rest] = words;
  if (!first) throw new UsageError('There is nothing to run. Give a command after --, or a script.');
  if (!isCommand && rest.includes('--')) {
    throw new UsageError(
      `${JSON.stringify(first)} belongs to no option. Put globs in quotes, and give --in once for each path.`,
    );
  }
  const script = isCommand ? undefined : await readScript(first);
  const items = options.each && (await expand(options.each, '--each'));
  const indices = items
    ? [[0, items.length - 1, 1] as const]
    : (options.array?.indices ?? [[0, 0, 1] as const]);
  const isPerTask = (path: string): boolean => fillIn(path, 0, items?.[0]) !== path;
  const perTaskPaths = options.in?.filter(isPerTask) ?? [];
  const hasOwnInputs = items !== undefined || perTaskPaths.length > 0;
  const problem = indicesProblem(indices) ?? ownInputsProblem(hasOwnInputs ? countIndices(indices) : 0);
  if (problem) throw new UsageError(problem);

  const request = requestOf(script ? [`./${script.path}`, ...rest] : words, indices, options);
  request.interactive = attended && countIndices(indices) === 1;
  await client.check(request);

  const shared = await gather(options.in?.filter((path) => !isPerTask(path)) ?? []);
  if (script) shared.set(script.path, script);
  const own = hasOwnInputs ? await gatherPerTask(indices, items, perTaskPaths, shared) : [];
  const entryOf = await upload(client, [...shared.values(), ...own.flat()]);
  const taskInputs = own.map((files, position) => ({ item: items?.[position], files: files.map(entryOf) }));
  return client.submit({ ...request, inputs: [...shared.values()].map(entryOf), taskInputs });
}

async function gatherPerTask(
  ranges: IndexRange[],
  items: string[] | undefined,
  paths: string[],
  shared: Map<string, LocalEntry>,
): Promise<LocalEntry[][]> {
  const indices = new IndexSet(normaliseRanges(ranges));
  const sharedPaths = new Set([...shared.keys()].flatMap((path) => [...parentsOf(path), path]));
  const tasks: LocalEntry[][] = [];
  let files = 0;
  for (let position = 0; position < indices.size; position++) {
    const item = items?.[position];
    const found = await gather([
      ...(item ? [item] : []),
      ...paths.map((path) => fillIn(path, indices.at(position), item)),
    ]);
    const own = [...found.values()].filter(({ path }) => !sharedPaths.has(path));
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

function requestOf(command: string[], indices: readonly IndexRange[], options: JobOptions): JobRequest {
  const { name, env, cpus, gpus, platform, sites, localOnly, retries, atMostOnce } = options;
  return {
    ...{ name, command, env, cpus, gpus, platform, sites, localOnly, retries, atMostOnce },
    indices: indices.map((range) => [...range]),
    concurrency: options.array?.concurrency,
    ranks: options.tasks,
    after: options.after,
    afterAny: options.afterAny,
    memoryBytes: options.mem,
    timeLimitMs: options.time,
    deadlineMs: options.deadline,
    tags: options.needs,
    outputs: options.out?.flatMap(outputPatterns),
  };
}

/** "." is everything, and "*.{png,csv}" is two patterns. */
function outputPatterns(given: string): string[] {
  const pattern = withinTask(given, '--out').replace(/^\.$/, '*');
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices?.split(',').map((choice) => `${before}${choice}${after}`) ?? [pattern];
}
