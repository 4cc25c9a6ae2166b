// Turns a site's durable records into observations for the checker.
import {
  attemptKey,
  type ClosedTask,
  decidingAttempt,
  IndexSet,
  type OpenTask,
  type Tables,
  type Write,
} from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import type { Observation, TaskName } from '../checker/checker.ts';

export type Ending = Observation & { kind: 'closed' };

export function taskName(origin: string, { job, task }: { job: number; task: number }): TaskName {
  return `${origin}/${job}/${task}`;
}

export function placementsIn(origin: SiteId, { table, value }: Write): Observation[] {
  const attempts = table === 'openTask' && value ? (value as OpenTask).attempts : [];
  return attempts.map(({ id, phase }) => ({
    kind: 'placed',
    task: taskName(origin, id),
    attempt: attemptKey(origin, id),
    committed: phase === 'committed' || phase === 'running',
  }));
}

export function endingsIn(origin: SiteId, { table, value }: Write): Ending[] {
  if (table === 'closedTask' && value) {
    const { job, index, state } = value as ClosedTask;
    const deciding = decidingAttempt(value as ClosedTask);
    const task = taskName(origin, { job, task: index });
    const attempt = deciding && attemptKey(origin, deciding.id);
    return [{ kind: 'closed', task, state, attempt, result: deciding?.outcome.detail }];
  }
  if (table !== 'closedJob' || !value) return [];
  // Tasks that were cancelled untouched have no record of their own.
  const { record, progress } = value as Tables['closedJob'];
  const indices = new IndexSet(record.indices);
  return Array.from({ length: progress.total - progress.touched }, (_, offset) => ({
    kind: 'closed',
    task: taskName(origin, { job: record.id, task: indices.at(progress.touched + offset) }),
    state: 'cancelled',
  }));
}
