import type { ParsedJobRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import {
  countIndices,
  featuresForInputs,
  type JobSpec,
  normaliseRanges,
  type PreparedJob,
  requiring,
} from '@intertie/core';
import { type BlobStore, encodeFileSet } from '@intertie/files';
import {
  type FileSet,
  findPathConflict,
  type ManifestEntry,
  parentsOf,
  pathProblem,
  type Work,
  withParents,
} from '@intertie/protocol';
import type { UserUploads } from '../../uploads/user-uploads.ts';

/** Stores the manifests of the job's inputs durably, and returns the job with them. */
export async function storeInputs(
  uploads: UserUploads,
  spec: JobSpec,
  request: ParsedJobRequest,
  blobStore: BlobStore,
): Promise<PreparedJob> {
  checkTaskInputs(request);
  const files = [...request.inputs, ...request.taskInputs.flatMap((task) => task.files)];
  const [missing] = await blobStore.missing(files.flatMap(({ content }) => content ?? []));
  if (missing)
    throw new UserError(`You have not uploaded the input with the hash ${missing.hash}. Upload it first.`);

  const lists = [request.inputs, ...request.taskInputs.map((task) => task.files)];
  const [inputs, ...own] = await uploads.storeFileSets(spec.work.owner, blobStore, lists);
  const taskInputs = request.taskInputs.map(({ item, cells }, at) => ({ item, cells, inputs: own[at] }));
  if (files.length > 0) await blobStore.sync();
  return { spec: { ...spec, work: { ...workFor(spec, request), inputs } }, taskInputs };
}

/** Adds the sizes of the shared inputs and of the first task's inputs, which an estimate needs. Nothing is stored. */
export function withInputSizes(spec: JobSpec, request: ParsedJobRequest): PreparedJob {
  checkTaskInputs(request);
  const setOf = (files: ManifestEntry[]): FileSet | undefined =>
    files.length > 0 ? encodeFileSet(files).set : undefined;
  return {
    spec: { ...spec, work: { ...workFor(spec, request), inputs: setOf(request.inputs) } },
    taskInputs: request.taskInputs.slice(0, 1).map(({ files }) => ({ inputs: setOf(files) })),
  };
}

function workFor({ work }: JobSpec, { inputs, taskInputs }: ParsedJobRequest): Work {
  const own = taskInputs.map(({ files }) => files);
  return requiring(work, featuresForInputs(inputs, own));
}

function checkTaskInputs({ indices, inputs, taskInputs }: ParsedJobRequest): void {
  if (taskInputs.length > 0 && taskInputs.length !== countIndices(normaliseRanges(indices))) {
    throw new UserError('taskInputs must be empty, or have one entry for each task.');
  }
  // The shared inputs are indexed by path, so that each task is compared only with the paths that it touches.
  const shared = new Map<string, ManifestEntry>();
  for (const entry of inputs) {
    for (const path of parentsOf(entry.path)) shared.set(path, { path, executable: false });
    shared.set(entry.path, entry);
  }
  for (const { item, files } of taskInputs) {
    const problem = item === undefined ? undefined : pathProblem(item);
    if (problem)
      throw new UserError(
        `The item ${JSON.stringify(item)} ${problem}. Give a path within the task's directory.`,
      );
    const touched = new Set(files.flatMap(({ path }) => withParents(path)));
    const clash = findPathConflict([...files, ...[...touched].flatMap((path) => shared.get(path) ?? [])]);
    if (clash !== undefined)
      throw new UserError(`${JSON.stringify(clash)} names two inputs of one task. Give it once.`);
  }
}
