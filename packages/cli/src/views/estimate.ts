import type { EstimateInfo, ProspectInfo } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import { table } from '../terminal/print.ts';

export function percent(chance: number): string {
  return `${Math.round(100 * chance)}%`;
}

export function prospectLine(prospect: ProspectInfo): string {
  const { deadlineChance } = prospect;
  return `It should end in ${prospect.range}${deadlineChance === null ? '' : `, and meets its deadline with a chance of ${percent(deadlineChance)}`}.`;
}

export function estimateLines(estimate: EstimateInfo): string[] {
  const header = [
    'IF ALL RAN AT',
    'STARTS',
    'EACH TASK',
    'KNOWN FROM',
    'SURVIVAL',
    'ENDS IN',
    ...(estimate.deadlineChance === null ? [] : ['IN TIME']),
  ];
  const rows = estimate.sites.map((each) => [
    each.site,
    each.startsNow ? 'now' : 'later',
    formatDuration(each.runtimeMs),
    each.basis,
    percent(each.survival),
    each.range,
    ...(each.deadlineChance === null ? [] : [percent(each.deadlineChance)]),
  ]);
  return [
    prospectLine(estimate),
    '',
    ...table(header, rows),
    ...estimate.ruledOut.map(({ site, reason }) => `${site} ${reason}`),
  ];
}
