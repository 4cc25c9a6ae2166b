import type { ModularEstimateInfo, SiteChoiceInfo } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import { counted, table } from '../terminal/print.ts';

/** From its logarithm, since a large sweep's chance of losing no task at all is too small for a number. */
function chanceText(logSurvival: number): string {
  const chance = Math.exp(logSurvival);
  if (chance >= 0.001) return chance.toFixed(chance > 0.9999 && chance < 1 ? 7 : 4);
  const power = Math.floor(logSurvival / Math.LN10);
  return `${Math.exp(logSurvival - power * Math.LN10).toFixed(1)}e${power}`;
}

export function siteChoiceLines({ candidates, ruledOut, unlisted }: SiteChoiceInfo): string[] {
  const rows = candidates.map(({ site, logSurvival, weakest }) => [
    site,
    chanceText(logSurvival),
    logSurvival < 0 ? weakest : null,
  ]);
  return [
    `The most reliable site for the whole job is ${candidates[0]?.site}.`,
    ...[
      ...table(['SITE', 'ALL TASKS SURVIVE', 'WEAKEST MODULE'], rows),
      ...ruledOut.map(
        ({ site, reason, module }) => `${site} ${reason}${module ? ` (module ${module})` : ''}`,
      ),
      ...(unlisted > 0 ? [`and ${counted(unlisted, 'more site')}`] : []),
    ].map((line) => `   ${line}`),
  ];
}

export function modularEstimateLines({ modules, siteChoice }: ModularEstimateInfo): string[] {
  const rows = modules.map((module) => {
    const [best] = module.sites;
    return [
      module.name,
      module.range,
      best?.site ?? null,
      best ? formatDuration(best.runtimeMs) : null,
      best?.basis ?? null,
    ];
  });
  return [
    'Each module is judged alone, as if it came after no other. Those that follow one another add up.',
    '',
    ...table(['MODULE', 'ENDS IN', 'QUICKEST AT', 'EACH TASK', 'KNOWN FROM'], rows),
    ...(siteChoice ? ['', ...siteChoiceLines(siteChoice)] : []),
  ];
}
