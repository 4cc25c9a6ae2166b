import type { JobInfo, TaskInfo } from '@intertie/api';
import { formatDuration, formatSize } from '@intertie/common';
import { groupBy, sumBy, uniqBy } from 'es-toolkit';
import { pluralize, recordTable } from '../terminal/print.ts';
import { prospectLine } from './estimate.ts';
import { siteChoiceLines } from './modular.ts';
import { waitLines } from './wait.ts';

const LABEL_CHARS = 40;

function tally(counts: Record<string, number>, phrase: (name: string, count: number) => string): string {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => phrase(name, count))
    .join(', ');
}

export function countsLine({ counts }: JobInfo): string {
  return tally(counts, (state, count) => `${count} ${state}`);
}

function sitesText({ sites }: JobInfo): string {
  return tally(sites, (site, count) => `${count} at ${site}`);
}

export function summaryLines(job: JobInfo): string[] {
  const sites = sitesText(job);
  const title = job.partOf ? `Module ${job.name} of job ${job.partOf}` : `Job ${job.id} (${job.name})`;
  return [
    `${title} ${job.finishedAt ? 'ended' : `is ${job.state}`}: ${countsLine(job)}${sites && ` (${sites})`}.`,
    ...(job.waits ?? []).flatMap(waitLines).map((line) => `  ${line}`),
    ...(job.prospect ? [`  ${prospectLine(job.prospect)}`] : []),
    ...(job.modules?.flatMap((module) => failureLines(module, `${module.name}: `)) ?? failureLines(job, '')),
  ];
}

function failureLines({ causes }: JobInfo, prefix: string): string[] {
  return causes
    .filter(({ cause }) => cause !== 'completed' && cause !== 'cancelled')
    .map(({ cause, tasks, advice }) => `  ${prefix}${cause}, ${pluralize(tasks, 'task')}: ${advice}`);
}

/** One option may give several trees, and several modules may mount the same one. */
function carriedLines(job: JobInfo): string[] {
  const all = (job.modules ?? [job]).flatMap(({ mounts }) => mounts ?? []);
  const mounts = uniqBy(all, ({ label, hash }) => `${hash} ${label}`);
  return Object.entries(groupBy(mounts, ({ label }) => label)).map(
    ([label, trees]) => `  With ${label} (${formatSize(sumBy(trees, ({ bytes }) => bytes))})`,
  );
}

/** Returns the job's summary. A modular job also gets a table of its modules, and the reasons for its site. */
export function overviewLines(job: JobInfo): string[] {
  const rows = job.modules?.map((module) => ({
    MODULE: module.name,
    JOB: module.id,
    STATE: module.state,
    AFTER: module.after.join(', ') || null,
    TASKS: countsLine(module),
    ENDED: sitesText(module) || null,
    LEFT: module.prospect?.range ?? null,
  }));
  return [
    ...summaryLines(job),
    ...carriedLines(job),
    ...(rows ? ['', ...recordTable(rows)] : []),
    ...(job.siteChoice ? ['', ...siteChoiceLines(job.siteChoice)] : []),
  ];
}

export function jobTable(jobs: JobInfo[]): string[] {
  const rows = jobs.map((job) => ({
    JOB: job.id,
    NAME: job.name,
    USER: job.owner,
    STATE: job.state,
    SUBMITTED: `${formatDuration(Math.max(0, Date.now() - Date.parse(job.submittedAt)))} ago`,
    TASKS: countsLine(job),
  }));
  return recordTable(rows);
}

/** Names a task's row by its first cell, which the command chose for telling the rows apart. */
export function rowLabel({ row = {} }: TaskInfo): string | undefined {
  const [first] = Object.entries(row);
  if (!first) return undefined;
  const [column, text] = first;
  return `${column}=${text.length > LABEL_CHARS ? `…${text.slice(-LABEL_CHARS)}` : text}`;
}

export function taskLabel(task: TaskInfo): string {
  const [{ module, index }, row] = [task, rowLabel(task)];
  return `${index}${row ? ` (${row})` : ''}${module ? ` of module ${module}` : ''}`;
}

export function taskTable(tasks: TaskInfo[]): string[] {
  const hasRows = tasks.some(({ row }) => row);
  const rows = tasks.map((task) => ({
    MODULE: task.module,
    TASK: task.index,
    ROW: hasRows ? (rowLabel(task) ?? null) : undefined,
    STATE: task.state,
    SITE: task.site,
    EXIT: task.exitCode,
    ATTEMPTS: task.attempts,
    TIME: task.runtimeMs === null ? null : formatDuration(task.runtimeMs),
    CAUSE: task.cause && withDetail(task.cause, task.detail),
  }));
  return recordTable(rows);
}

export function withDetail(cause: string, detail: string | null): string {
  return detail ? `${cause} (${detail})` : cause;
}
