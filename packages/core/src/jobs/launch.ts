import {
  type AttemptId,
  type FileSet,
  fillIn,
  fillInPattern,
  type Outcome,
  type SiteId,
  type TaskValues,
  type Work,
} from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import { attemptKey, type Launch } from '../backend/backend.ts';
import type { FileRefs, SetRef } from '../context/effects.ts';
import type { Settings } from '../context/settings.ts';
import { perRank } from '../resources/resources.ts';
import type { JobSpec, TaskInputs } from './job.ts';

export function treesOf({ mounts = [] }: Pick<Work, 'mounts'>): SetRef[] {
  return mounts.map(({ tree }) => ({ isTree: true, ...tree }));
}

/** The files that all of a job's tasks need. */
export function sharedSetsOf(work: Work): SetRef[] {
  return work.inputs ? [work.inputs, ...treesOf(work)] : treesOf(work);
}

export function inputsOf(work: Work, task: TaskInputs): FileRefs {
  return { sets: task.inputs ? [...sharedSetsOf(work), task.inputs] : sharedSetsOf(work), blobs: [] };
}

/** The user among whose uploads one of a job's sets lies. */
export function uploaderOf({ work, imageOwner }: Pick<JobSpec, 'work' | 'imageOwner'>, set: FileSet): string {
  const image = imageOwner && work.mounts?.find(({ path }) => path === '/');
  return image && image.tree.manifest.hash === set.manifest.hash ? imageOwner : work.owner;
}

export function inputsOfLaunch(launch: Launch): FileRefs {
  return { sets: [...launch.inputs, ...treesOf(launch)], blobs: [] };
}

export function resultsOf({ outputs, stdout, stderr }: Outcome): FileRefs {
  return { sets: outputs ? [outputs] : [], blobs: [stdout, stderr].filter((log) => log !== undefined) };
}

export function fileRefBytes({ sets, blobs }: FileRefs): number {
  return sumBy([...sets, ...blobs], (part) => part.bytes);
}

export function isEmpty({ sets, blobs }: FileRefs): boolean {
  return sets.length + blobs.length === 0;
}

export function patternsOf(work: Work, index: number, values: TaskValues): string[] {
  return work.outputs.map((pattern) => fillInPattern(pattern, index, values));
}

/** A plain copy behaves most like a real directory, and a job of one task can afford one up to this size. */
const MAX_SOLE_TASK_COPY_BYTES = 256 * 2 ** 20;

function isWorthSharing({ inputs, soleTask }: Work): boolean {
  return inputs !== undefined && (!soleTask || inputs.bytes > MAX_SOLE_TASK_COPY_BYTES);
}

/** Builds the `Launch` with which this site runs one task of `work`. */
export function launchOf(
  site: Settings,
  origin: SiteId,
  work: Work,
  task: TaskInputs & { attempt: AttemptId; expectedMs: number; capMs?: number; atMostOnce?: boolean },
): Launch {
  const { attempt, item, cells } = task;
  const guest = origin !== site.self;
  // A file called "-rf" must reach the command as a file.
  const argument = item?.startsWith('-') ? `./${item}` : item;
  const versions = work.needs.tags.filter((tag) => tag.includes('/'));
  return {
    key: attemptKey(origin, attempt),
    // `key` comes before the spread, as Node 20 adds fields 30 times slower to an object that begins with one.
    ...work,
    attempt,
    guest,
    atMostOnce: task.atMostOnce,
    command: work.command.map((word) => fillIn(word, attempt.task, { item: argument, cells })),
    env: [
      ...(cells ? work.env.map((variable) => fillIn(variable, attempt.task, { cells })) : work.env),
      `INTERTIE_JOB_ID=${attempt.job}`,
      `INTERTIE_TASK_INDEX=${attempt.task}`,
      `INTERTIE_SITE=${site.name}`,
      `INTERTIE_CPUS=${perRank(work.needs).cpus}`,
      ...(versions.length === 0 ? [] : [`INTERTIE_TAG_VERSIONS=${versions.join(' ')}`]),
      ...(argument === undefined ? [] : [`INTERTIE_ITEM=${argument}`]),
    ],
    timeLimitMs: work.timeLimitMs ?? task.capMs,
    expectedMs: task.expectedMs,
    supplier: guest ? { kind: 'site', site: origin } : { kind: 'user', name: work.owner },
    inputs: [work.inputs, task.inputs].filter((set) => set !== undefined),
    hasSharedInputs: isWorthSharing(work),
    outputs: patternsOf(work, attempt.task, task),
  };
}
