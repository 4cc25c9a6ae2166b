import type { SiteId } from '@intertie/protocol';
import {
  type JobId,
  type JobSpec,
  type JobState,
  jobState,
  newProgress,
  type Progress,
  type TaskInputs,
} from '../jobs/job.ts';
import type { SiteChoice } from './site-choice.ts';

/** A job or a module, in the form that the core takes. */
export interface PreparedJob {
  spec: JobSpec;
  taskInputs: TaskInputs[];
}

export interface ModularSpec {
  name: string;
  owner: string;
  /** If absent, each task is placed on its own. */
  objective?: 'reliability';
  /** `spec.name` is the module's name, and `spec.takes` names the modules that it comes after. */
  modules: PreparedJob[];
}

/** This record never changes. Each module is a job of its own, with one of the ids that follow this record's. */
export interface ModularRecord extends Omit<ModularSpec, 'modules'> {
  id: JobId;
  submittedAt: number;
  /** The modules in dependency order. `sites` are the sites that the user allowed. */
  modules: { job: JobId; sites?: SiteId[] }[];
  choice?: SiteChoice;
}

export type ModularArchive = { modularJob: ModularRecord };

export function aboutModule(name: string, problem: string): string {
  return `Module ${JSON.stringify(name)}: ${problem}`;
}

function addCounts<Key extends string>(
  sum: Partial<Record<Key, number>>,
  more: Partial<Record<Key, number>>,
): void {
  for (const key of Object.keys(more) as Key[]) sum[key] = (sum[key] ?? 0) + (more[key] ?? 0);
}

export function wholeProgress(modules: readonly Progress[]): Progress {
  const whole = newProgress(0);
  for (const { total, running, closed, sites, causes, recheckFrom } of modules) {
    whole.recheckFrom ??= recheckFrom;
    whole.total += total;
    whole.running += running;
    addCounts(whole.closed, closed);
    addCounts(whole.sites, sites);
    addCounts(whole.causes, causes);
  }
  const ends = modules.flatMap(({ finishedAt }) => finishedAt ?? []);
  if (ends.length === modules.length) whole.finishedAt = Math.max(...ends);
  return whole;
}

/** A failed module cancels the modules after it, but the whole job then counts as failed and not as cancelled. */
export function wholeState(whole: Progress): JobState {
  const state = jobState(whole);
  const hasFailed = whole.closed.failed + whole.closed.lost > 0;
  return state === 'cancelled' && hasFailed && !whole.causes.cancelled ? 'failed' : state;
}
