import {
  type AttemptInfo,
  type DecisionInfo,
  type Explanation,
  formatDuration,
  type JobInfo,
  type TaskInfo,
} from '@intertie/api';
import { percent, prospectLine, rangeText } from './estimate-text.ts';
import { siteChoiceLines } from './modular-text.ts';
import { counted, table } from './print.ts';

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
    ...(job.awaits.length > 0 ? [`  It waits for job ${job.awaits.join(', ')}.`] : []),
    ...(job.prospect ? [`  ${prospectLine(job.prospect)}`] : []),
    ...(job.modules?.flatMap((module) => failureLines(module, `${module.name}: `)) ?? failureLines(job, '')),
  ];
}

function failureLines({ causes }: JobInfo, prefix: string): string[] {
  return causes
    .filter(({ cause }) => cause !== 'completed' && cause !== 'cancelled')
    .map(({ cause, tasks, advice }) => `  ${prefix}${cause}, ${counted(tasks, 'task')}: ${advice}`);
}

/** The summary, and for a modular job its modules and the choice of its site. */
export function overviewLines(job: JobInfo): string[] {
  const rows = job.modules?.map((module) => [
    ...[
      module.name,
      module.id,
      module.state,
      module.after.join(', ') || null,
      countsLine(module),
      sitesText(module) || null,
    ],
    module.prospect && rangeText(module.prospect),
  ]);
  return [
    ...summaryLines(job),
    ...(rows ? ['', ...table(['MODULE', 'JOB', 'STATE', 'AFTER', 'TASKS', 'ENDED', 'LEFT'], rows)] : []),
    ...(job.siteChoice ? ['', ...siteChoiceLines(job.siteChoice)] : []),
  ];
}

export function taskLabel({ module, index }: TaskInfo): string {
  return module ? `${index} of module ${module}` : String(index);
}

export function taskTable(tasks: TaskInfo[]): string[] {
  const isModular = tasks[0]?.module !== undefined;
  return table(
    [...(isModular ? ['MODULE'] : []), 'TASK', 'STATE', 'SITE', 'EXIT', 'ATTEMPTS', 'TIME', 'CAUSE'],
    tasks.map(({ module, index, state, site, exitCode, attempts, runtimeMs, cause, detail }) => {
      const time = runtimeMs === null ? null : formatDuration(runtimeMs);
      return [
        ...(module ? [module] : []),
        index,
        state,
        site,
        exitCode,
        attempts,
        time,
        cause && withDetail(cause, detail),
      ];
    }),
  );
}

export function withDetail(cause: string, detail: string | null): string {
  return detail ? `${cause} (${detail})` : cause;
}

export function explanationLines(task: Explanation): string[] {
  const { job, state, site, cause, detail, advice, placements, waiting } = task;
  const ending = cause ? `: ${withDetail(cause, detail)}. ${advice}` : `. ${advice ?? ''}`.trimEnd();
  const lines = [`Task ${taskLabel(task)} of job ${job}: ${state}${site ? ` at ${site}` : ''}${ending}`];
  for (const [position, attempt] of placements.entries()) {
    lines.push(
      '',
      `${position + 1}. Placed at ${attempt.site}, because ${attempt.decision.reason}. ${fateOf(attempt)}`,
    );
    lines.push(...decisionLines(attempt.decision));
  }
  if (waiting && waiting.at !== placements.at(-1)?.decision.at) {
    const [best] = waiting.candidates;
    const verdict = best ? `${best.site} was chosen, because ${waiting.reason}` : waiting.reason;
    lines.push('', `At the latest look for this job's waiting tasks, ${verdict}.`, ...decisionLines(waiting));
  }
  return lines;
}

function fateOf({ phase, cause, detail }: AttemptInfo): string {
  return cause ? `It ended as ${withDetail(cause, detail)}.` : `It is ${phase}.`;
}

function survivalLines({ site, terms }: DecisionInfo['candidates'][number]): string[] {
  const factors = Object.entries(terms);
  if (factors.every(([, chance]) => chance === 1)) return [];
  return [
    `survival at ${site}: ${factors.map(([term, chance]) => `${term} ${chance.toFixed(4)}`).join(' x ')}`,
  ];
}

function decisionLines({ candidates, ruledOut, unlisted }: DecisionInfo): string[] {
  const hasDeadline = candidates.some(({ deadlineChance }) => deadlineChance !== undefined);
  const header = [
    'SITE',
    'WAIT',
    'STAGING',
    'RUNTIME',
    'KNOWN FROM',
    'SURVIVAL',
    'ODDS',
    'DRAWN',
    ...(hasDeadline ? ['IN TIME'] : []),
  ];
  const rows = candidates.map(
    ({ site, waitMs, stagingMs, runtimeMs, basis, survival, drawChance, drawnMs, deadlineChance }) => [
      site,
      ...[waitMs, stagingMs, runtimeMs].map(formatDuration),
      basis,
      percent(survival),
      percent(drawChance),
      formatDuration(drawnMs),
      ...(deadlineChance === undefined ? [] : [percent(deadlineChance)]),
    ],
  );
  return [
    ...(rows.length > 0 ? table(header, rows) : []),
    ...candidates.flatMap(survivalLines),
    ...ruledOut.map(({ site, reason }) => `${site} ${reason}`),
    ...(unlisted > 0 ? [`and ${counted(unlisted, 'more site')}`] : []),
  ].map((line) => `   ${line}`);
}
