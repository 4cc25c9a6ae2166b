import type { EstimateInfo, ProspectInfo, TransferInfo } from '@intertie/api';
import { formatDuration, formatSize } from '@intertie/common';
import { recordTable } from '../terminal/print.ts';

export function percent(chance: number): string {
  return `${Math.round(100 * chance)}%`;
}

export function transferCell(transfer: TransferInfo | undefined): string | undefined {
  if (!transfer) return undefined;
  return transfer.bytes === 0
    ? 'has the data'
    : `${formatSize(transfer.bytes)} in ${formatDuration(transfer.ms)}`;
}

export function prospectLine(prospect: ProspectInfo): string {
  const { deadlineChance } = prospect;
  return `It should end in ${prospect.range}${deadlineChance === null ? '' : `, and meets its deadline with a chance of ${percent(deadlineChance)}`}.`;
}

export function estimateLines(estimate: EstimateInfo): string[] {
  const rows = estimate.sites.map((each) => ({
    'IF ALL RAN AT': each.site,
    STARTS: each.startsNow ? 'now' : 'later',
    'TO SEND': transferCell(each.transfer),
    'EACH TASK': formatDuration(each.runtimeMs),
    'KNOWN FROM': each.basis,
    SURVIVAL: percent(each.survival),
    'ENDS IN': each.range,
    'IN TIME': each.deadlineChance === null ? undefined : percent(each.deadlineChance),
  }));
  return [
    prospectLine(estimate),
    '',
    ...recordTable(rows),
    ...estimate.ruledOut.map(({ site, reason }) => `${site} ${reason}`),
  ];
}
