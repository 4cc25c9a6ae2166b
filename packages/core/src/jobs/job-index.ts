import type { Context } from '../context/context.ts';
import type { JobId } from '../context/numbering.ts';
import { type JobRecord, type JobState, jobKey, jobState } from './job.ts';
import type { OpenJob } from './open-job.ts';

export interface JobFilter {
  owner?: string;
  state?: JobState;
}

/** The jobs that pass a filter lie together under this prefix, in the order of their ids. No name holds a "*". */
export function indexPrefix({ owner, state }: JobFilter): string {
  return `${owner ?? '*'}/${state ?? '*'}/`;
}

/** The reruns of a job lie under this prefix. */
export function rerunPrefix(job: JobId): string {
  return `*/rerun/${jobKey(job)}/`;
}

/** Every key that the index holds for a job in this state. Whatever deletes a job deletes these with it. */
export function indexKeys(record: JobRecord, state: JobState): string[] {
  const keys = [...keysUnder(record, undefined), ...stateKeys(record, state)];
  return record.rerunOf === undefined ? keys : [...keys, rerunPrefix(record.rerunOf) + jobKey(record.id)];
}

/** A module stands for its modular job, whose state is always one that some module of it is filed under. */
function stateKeys(record: JobRecord, state: JobState): string[] {
  const keys = keysUnder(record, state);
  // A modular job counts as running between one module's end and the next one's start.
  return state === 'waiting' && record.partOf !== undefined
    ? [...keys, ...keysUnder(record, 'running')]
    : keys;
}

function keysUnder({ id, partOf, work: { owner } }: JobRecord, state: JobState | undefined): string[] {
  const place = partOf === undefined ? jobKey(id) : `${jobKey(partOf)}/${id}`;
  return [indexPrefix({ state }) + place, indexPrefix({ owner, state }) + place];
}

export type JobIndexArchive = { jobIndex: { job: JobId } };

/** Files each job by owner and by state, so that a listing costs what it shows and never the history. */
export class JobIndex {
  /** The state that each open job is filed under. That of a loaded job is not known, since a restore changes states. */
  readonly #indexedAs = new Map<JobId, JobState | 'either'>();

  constructor(
    private readonly context: Context<JobIndexArchive>,
    open: Iterable<OpenJob>,
  ) {
    for (const { record } of open) this.#indexedAs.set(record.id, 'either');
  }

  update({ record, progress }: OpenJob): void {
    const [was, state] = [this.#indexedAs.get(record.id), jobState(progress)];
    if (state === was) return;
    for (const old of was === 'either' ? (['waiting', 'running'] as const) : was ? [was] : [])
      for (const key of stateKeys(record, old)) this.context.delete('jobIndex', key);
    for (const key of was ? stateKeys(record, state) : indexKeys(record, state))
      this.context.put('jobIndex', key, { job: record.partOf ?? record.id });
    if (state === 'waiting' || state === 'running') this.#indexedAs.set(record.id, state);
    else this.#indexedAs.delete(record.id);
  }
}
