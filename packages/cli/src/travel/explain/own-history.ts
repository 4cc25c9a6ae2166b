// What the user's own files, and Slurm, can tell of one of their Slurm jobs. None of it needs a gateway.

import { type HomeReason, historyOf, type SlurmJobHistory, type TaskGroup } from '@intertie/core';
import { hasAllowedDirectories } from '../allow/user-policy.ts';
import { listQueue } from '../slurm/queue.ts';
import { readReports } from '../state/saved-reports.ts';
import type { TravelState } from '../state/travel-state.ts';

/** Undefined unless `intertie sbatch` has recorded the job. */
export function recordedHistory(
  state: TravelState,
  slurmId: string,
  task?: number,
): SlurmJobHistory | undefined {
  // The agent removes a submission only once it has saved the reports, so they are read in this order.
  const submission = state.submissions().findLast((each) => each.slurmId === slurmId);
  const [first, ...rest] = readReports(state, slurmId);
  if (first && first.submittedAt >= (submission?.submittedAt ?? 0)) return historyOf([first, ...rest]);
  if (!submission) return undefined;
  const { name, keptHome } = submission;
  const standing = { state: keptHome ? 'home' : 'waiting', reason: keptHome } as const;
  return { ...alike(standing, task), slurmId, name };
}

/** Undefined unless Slurm lists the job as the user's own. */
export async function unrecordedHistory(
  slurmId: string,
  task: number | undefined,
  hasGateway: boolean,
): Promise<SlurmJobHistory | undefined> {
  const entry = (await listQueue().catch(() => [])).find((each) => each.slurmId === slurmId);
  if (!entry) return undefined;
  return { ...alike({ state: 'home', reason: whyUnrecorded(hasGateway) }, task), slurmId, name: entry.name };
}

export function whyUnrecorded(hasGateway: boolean): HomeReason {
  if (!hasAllowedDirectories()) return { kind: 'nothing-allowed' };
  return { kind: hasGateway ? 'plain-sbatch' : 'no-gateway-named' };
}

/** What holds for a whole job holds for whichever task is asked about. */
function alike(
  standing: Omit<TaskGroup, 'tasks'>,
  task: number | undefined,
): Pick<SlurmJobHistory, 'isArray' | 'groups' | 'copies'> {
  return {
    isArray: task !== undefined,
    groups: [{ ...standing, tasks: [[task ?? 0, task ?? 0]] }],
    copies: [],
  };
}
