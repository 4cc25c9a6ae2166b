// Says what became of a Slurm job, from an agent's own reports or from the gateway's record of them.

import { sumBy } from 'es-toolkit';
import { type HomeReason, wordingOf } from '../reasons/home-reason.ts';
import type { CopyReport, Saving, TravelReport } from './report.ts';
import { groupTasks, type TaskGroup } from './task-groups.ts';

export interface TaskCopy extends CopyReport, Saving {
  task: number;
  /** Partners other than `site` that could read its files. */
  alsoSentTo?: string[];
}

export interface SlurmJobHistory extends Pick<TravelReport, 'slurmId' | 'name'> {
  isArray: boolean;
  groups: TaskGroup[];
  copies: TaskCopy[];
}

export interface WordedReason extends HomeReason {
  text: string;
  cure?: string;
}

export interface ExplainedCopy extends Pick<TaskCopy, 'job' | 'alsoSentTo' | 'sent'> {
  task?: number;
  site: string | null;
  fate: 'open' | 'delivered' | 'dropped';
  reason?: WordedReason;
}

/** Its saving is the sum over its tasks. */
export interface ExplainedPart extends Pick<TravelReport, 'tasks' | 'state'>, Saving {
  reason?: WordedReason;
  copies: ExplainedCopy[];
}

export interface SlurmExplanation {
  slurmId: string;
  name: string;
  parts: ExplainedPart[];
}

/** `reports` are of one job, with the oldest first. */
export function historyOf(reports: [TravelReport, ...TravelReport[]]): SlurmJobHistory {
  const { slurmId, name, tasks } = reports.at(-1) ?? reports[0];
  const copies = new Map(reports.flatMap(copiesIn).map((copy) => [copy.job, copy]));
  const groups = groupTasks(reports);
  return { slurmId, name, isArray: tasks !== undefined, groups, copies: [...copies.values()] };
}

/** A report with copies is of one task. */
export function copiesIn({ tasks, copies, savedMs, isLowerBound }: TravelReport): TaskCopy[] {
  return copies.map((copy) => ({
    ...copy,
    task: tasks?.[0]?.[0] ?? 0,
    ...(copy.fate?.kind === 'delivered' && { savedMs, isLowerBound }),
  }));
}

/** With `only`, it tells of that task alone, and has no part if the job has no such task. */
export function explainSlurmJob(history: SlurmJobHistory, only?: number): SlurmExplanation {
  const { slurmId, name, isArray } = history;
  const holds = ({ tasks }: TaskGroup, index: number): boolean =>
    tasks.some(([first, last]) => first <= index && index <= last);
  const groups = history.groups.flatMap((group): TaskGroup[] => {
    if (only === undefined) return [group];
    return isArray && holds(group, only) ? [{ ...group, tasks: [[only, only]] }] : [];
  });
  const parts = groups.map((group) => {
    const copies = history.copies.filter(({ task }) => holds(group, task));
    return {
      tasks: isArray ? group.tasks : undefined,
      state: group.state,
      reason: group.reason && worded(group.reason),
      ...savingOf(copies.filter(({ fate }) => fate?.kind === 'delivered')),
      copies: copies.map((copy) => explainCopy(copy, isArray)),
    };
  });
  return { slurmId, name, parts };
}

export function worded(reason: HomeReason): WordedReason {
  const { reason: text, cure } = wordingOf(reason);
  return { ...reason, text, cure };
}

function savingOf(delivered: Saving[]): Saving {
  if (delivered.every(({ savedMs }) => savedMs === undefined)) return {};
  return {
    savedMs: sumBy(delivered, ({ savedMs = 0 }) => savedMs),
    isLowerBound: delivered.some(({ savedMs, isLowerBound }) => isLowerBound || savedMs === undefined),
  };
}

function explainCopy({ job, task, site, alsoSentTo, fate, sent }: TaskCopy, isArray: boolean): ExplainedCopy {
  return {
    job,
    task: isArray ? task : undefined,
    site: site ?? null,
    alsoSentTo,
    fate: fate?.kind ?? 'open',
    reason: fate?.kind === 'dropped' ? worded(fate.reason) : undefined,
    sent,
  };
}
