// This file has every sentence about why a task waits. The command and the dashboard show them as they are.
import type { WaitInfo } from '@intertie/api';
import type { JobQueries, WaitingTasks, WaitReason } from '@intertie/core';
import type { StoredJob } from '../../store/job-reader.ts';
import { describeRuledOut, obstacleWordsFor } from './estimate.ts';
import { nameOfAwaited, type SiteNames } from './job.ts';

const SHORTAGE_WORDS: Record<Extract<WaitReason, { kind: 'queued' }>['shortage'], string> = {
  machines: 'where no machine takes tasks just now',
  cpus: 'whose CPUs are busy',
  gpus: 'whose GPUs are busy',
  memory: 'whose memory is in use',
  turn: 'whose scheduler has other work to start first',
};

/** The scope is what a sentence is about: one task, a job's tasks, or a module's tasks within their modular job. */
export type Scope = 'task' | 'job' | 'modular-job';

export function describeWait(
  { reason, tasks }: WaitingTasks,
  scope: Scope,
  job: StoredJob,
  names: SiteNames,
  queries: JobQueries,
): WaitInfo {
  const isAll = scope === 'task' || tasks === job.progress.total;
  const module = scope === 'modular-job' ? job.record.name : undefined;
  const wholeSubject = module ? `Module ${module}` : 'It';
  const subject = isAll ? wholeSubject : `${countOf(tasks)}${module ? ` of module ${module}` : ''}`;
  const predicate = predicateOf(reason, !isAll && tasks > 1, job, names);
  const elsewhere = 'ruledOut' in reason ? reason : undefined;
  const recheck = elsewhere?.isRecheck ? ' Under --verify, another site must confirm the result.' : '';
  const awaited = reason.kind === 'dependency' ? reason.jobs : [];
  return {
    kind: reason.kind,
    tasks,
    text: `${subject} ${predicate}.${recheck}`,
    awaits: awaited.map((id) => ({ job: String(id), name: nameOfAwaited(job, id) })),
    ruledOut: describeRuledOut(elsewhere?.ruledOut ?? [], names, obstacleWordsFor(job.record, queries)),
    unlisted: elsewhere?.unlisted ?? 0,
  };
}

function countOf(tasks: number): string {
  return tasks === 1 ? '1 task' : `${tasks.toLocaleString('en-US')} tasks`;
}

function predicateOf(reason: WaitReason, isPlural: boolean, job: StoredJob, names: SiteNames): string {
  const [is, waits] = isPlural ? ['are', 'wait'] : ['is', 'waits'];
  switch (reason.kind) {
    case 'dependency':
      return `${waits} for ${reason.jobs.map((id) => nameOfAwaited(job, id)).join(', ')}`;
    case 'inputs':
      return `${waits} while the outputs of earlier jobs or modules are gathered`;
    case 'throttled':
      return `${is} held back, because the ${job.record.partOf === undefined ? 'job' : 'module'} runs at most ${countOf(reason.limit)} at once`;
    case 'starting':
      return `${is} placed at ${names.nameOf(reason.site)}, and yet to start there`;
    case 'site-away':
      return `${is} at ${names.nameOf(reason.site)}, which is not connected`;
    case 'queued':
      return `${is} queued at ${names.nameOf(reason.site)}, ${SHORTAGE_WORDS[reason.shortage]}`;
    case 'no-room':
      return reason.ruledOut.some(({ obstacle }) => obstacle === 'awaits-inputs')
        ? `${waits} for the job's files to reach a site`
        : `${waits} for a free slot`;
    case 'no-site':
      return `${waits}, because no site can take ${isPlural ? 'them' : 'it'} just now`;
  }
}
