import type { DecisionInfo, Explanation } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import { recordTable } from '../terminal/print.ts';
import { percent, transferCell } from './estimate.ts';
import { taskLabel, withDetail } from './job.ts';
import { ruledOutLines } from './wait.ts';

export function explanationLines(task: Explanation): string[] {
  const { job, state, site, cause, detail, advice, placements, wait } = task;
  const ending = cause ? `: ${withDetail(cause, detail)}. ${advice}` : `. ${advice ?? ''}`.trimEnd();
  const lines = [`Task ${taskLabel(task)} of job ${job}: ${state}${site ? ` at ${site}` : ''}${ending}`];
  if (wait) lines.push(...ruledOutLines(wait).map((line) => `   ${line}`));
  // An attempt that has not started is left out: the lines above explain it, and its forecast may be out of date.
  const attempts = placements.filter(({ phase }) => phase === 'running' || phase === 'ended');
  for (const [position, { site, decision, phase, cause, detail }] of attempts.entries()) {
    const outcome = cause ? `It ended as ${withDetail(cause, detail)}.` : `It is ${phase}.`;
    lines.push('', `${position + 1}. Placed at ${site}, because ${decision.reason}. ${outcome}`);
    lines.push(...decisionLines(decision));
  }
  return lines;
}

function survivalLines({ site, terms }: DecisionInfo['candidates'][number]): string[] {
  const factors = Object.entries(terms);
  if (factors.every(([, chance]) => chance === 1)) return [];
  const product = factors.map(([term, chance]) => `${term} ${chance.toFixed(4)}`).join(' x ');
  return [`survival at ${site}: ${product}`];
}

function decisionLines({ candidates, ruledOut, unlisted }: DecisionInfo): string[] {
  const rows = candidates.map((each) => ({
    SITE: each.site,
    WAIT: formatDuration(each.waitMs),
    'TO SEND': transferCell(each.transfer),
    STAGING: formatDuration(each.stagingMs),
    RUNTIME: formatDuration(each.runtimeMs),
    'KNOWN FROM': each.basis,
    SURVIVAL: percent(each.survival),
    ODDS: percent(each.drawChance),
    DRAWN: formatDuration(each.drawnMs),
    'IN TIME': each.deadlineChance === undefined ? undefined : percent(each.deadlineChance),
  }));
  return [
    ...recordTable(rows),
    ...candidates.flatMap(survivalLines),
    ...ruledOutLines({ ruledOut, unlisted }),
  ].map((line) => `   ${line}`);
}
