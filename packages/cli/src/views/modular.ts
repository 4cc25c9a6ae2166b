import type { ModularEstimateInfo, SiteChoiceInfo } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import { recordTable } from '../terminal/print.ts';
import { ruledOutLines } from './wait.ts';

/** The chance is given as its logarithm, because for a large array it can be too small for a floating-point number. */
function chanceText(logSurvival: number): string {
  const chance = Math.exp(logSurvival);
  if (chance >= 0.001) return chance.toFixed(chance > 0.9999 && chance < 1 ? 7 : 4);
  const power = Math.floor(logSurvival / Math.LN10);
  return `${Math.exp(logSurvival - power * Math.LN10).toFixed(1)}e${power}`;
}

export function siteChoiceLines({ candidates, ruledOut, unlisted }: SiteChoiceInfo): string[] {
  const rows = candidates.map(({ site, logSurvival, weakest }) => ({
    SITE: site,
    'ALL TASKS SURVIVE': chanceText(logSurvival),
    'WEAKEST MODULE': logSurvival < 0 ? weakest : null,
  }));
  const reasons = ruledOut.map(({ module, ...each }) => ({
    ...each,
    reason: `${each.reason}${module ? ` (module ${module})` : ''}`,
  }));
  return [
    `The most reliable site for the whole job is ${candidates[0]?.site}.`,
    ...[...recordTable(rows), ...ruledOutLines({ ruledOut: reasons, unlisted })].map((line) => `   ${line}`),
  ];
}

export function modularEstimateLines({ modules, siteChoice }: ModularEstimateInfo): string[] {
  const rows = modules.map(({ name, range, sites: [best] }) => ({
    MODULE: name,
    'ENDS IN': range,
    'QUICKEST AT': best?.site ?? null,
    'EACH TASK': best ? formatDuration(best.runtimeMs) : null,
    'KNOWN FROM': best?.basis ?? null,
  }));
  return [
    'Each module is judged alone, as if it came after no other. Those that follow one another add up.',
    '',
    ...recordTable(rows),
    ...(siteChoice ? ['', ...siteChoiceLines(siteChoice)] : []),
  ];
}
