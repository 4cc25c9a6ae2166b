import type { Context } from '../context/context.ts';
import { type JobId, type JobRecord, type JobState, jobKey, jobState } from './job.ts';
import type { OpenJob } from './open-job.ts';

export interface JobFilter {
  owner?: string;
  state?: JobState;
}

/** The key prefix of the jobs that pass a filter. "*" means any, which is safe since no name can contain it. */
export function indexPrefix({ owner, state }: JobFilter): string {
  return `${owner ?? '*'}/${state ?? '*'}/`;
}

/** Copies of Slurm jobs are indexed apart, so that thousands of them hide no job in a listing. */
export function copyPrefix(owner = '*'): string {
  return `${owner}/copy/`;
}

export function rerunPrefix(job: JobId): string {
  return `*/rerun/${jobKey(job)}/`;
}

/** Every key that the index holds for a job in this state. Code that deletes a job must delete these too. */
export function indexKeys(record: JobRecord, state: JobState): string[] {
  const keys = [...keysUnder(record, undefined), ...stateKeys(record, state)];
  return record.rerunOf === undefined ? keys : [...keys, rerunPrefix(record.rerunOf) + jobKey(record.id)];
}

/** A modular job is found through its modules, one of which is always indexed under the whole job's state. */
function stateKeys(record: JobRecord, state: JobState): string[] {
  const keys = keysUnder(record, state);
  // A modular job counts as running between one module's end and the next one's start.
  return state === 'waiting' && record.partOf !== undefined
    ? [...keys, ...keysUnder(record, 'running')]
    : keys;
}

function keysUnder(
  { id, partOf, work: { owner, traced } }: JobRecord,
  state: JobState | undefined,
): string[] {
  if (traced) return state ? [] : [copyPrefix() + jobKey(id), copyPrefix(owner) + jobKey(id)];
  const idSuffix = partOf === undefined ? jobKey(id) : `${jobKey(partOf)}/${id}`;
  return [indexPrefix({ state }) + idSuffix, indexPrefix({ owner, state }) + idSuffix];
}

export type JobIndexArchive = { jobIndex: { job: JobId } };

/** Indexes each job by owner and by state, so that a listing's cost does not grow with the history. */
export class JobIndex {
  /** The state under which each open job is indexed. For a loaded job it is unknown, since a restore changes states. */
  readonly #indexedAs = new Map<JobId, JobState | 'either'>();

  constructor(
    private readonly context: Context<JobIndexArchive>,
    open: Iterable<OpenJob>,
  ) {
    for (const { record } of open) this.#indexedAs.set(record.id, 'either');
  }

  update({ record, progress }: OpenJob): void {
    const [oldState, state] = [this.#indexedAs.get(record.id), jobState(progress)];
    if (state === oldState) return;
    for (const old of oldState === 'either' ? (['waiting', 'running'] as const) : oldState ? [oldState] : [])
      for (const key of stateKeys(record, old)) this.context.delete('jobIndex', key);
    for (const key of oldState ? stateKeys(record, state) : indexKeys(record, state))
      this.context.put('jobIndex', key, { job: record.partOf ?? record.id });
    if (state === 'waiting' || state === 'running') this.#indexedAs.set(record.id, state);
    else this.#indexedAs.delete(record.id);
  }
}
