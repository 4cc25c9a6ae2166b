import type { TravelSummary } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import { pluralize, table } from '../terminal/print.ts';
import { percent } from './estimate.ts';

const SHOWN_REASONS = 10;

export function travelSummaryLines(summary: TravelSummary): string[] {
  const { user, days, jobs, waited, travelled, share, shareOfWaited, savedMs } = summary;
  const scope = `${user === null ? 'all users' : user}, in the last ${days} days`;
  if (share === null && summary.droppedCopies === 0)
    return [`No job of \`intertie sbatch\` has travelled or stayed at home (${scope}).`];
  const ofWaited =
    shareOfWaited === null ? '' : `, and ${percent(shareOfWaited)} of the ${waited} that had to wait`;
  return [
    `Jobs of \`intertie sbatch\` (${scope}). Each task of an array counts as one.`,
    `  ${travelled} of ${pluralize(jobs, 'job')} travelled. That is ${percent(share ?? 0)} of all${ofWaited}.`,
    ...(savedMs > 0 ? [`  That saved about ${formatDuration(savedMs)} of waiting.`] : []),
    '',
    ...copyLines(summary),
    ...reasonLines(summary),
  ];
}

function copyLines({
  deliveredCopies,
  deliveredCpuMs,
  droppedCopies,
  droppedCpuMs,
}: TravelSummary): string[] {
  const allMs = deliveredCpuMs + droppedCpuMs;
  const cost = (ms: number): (string | null)[] => [
    formatDuration(ms),
    allMs > 0 ? percent(ms / allMs) : null,
  ];
  const rows = [
    ['delivered', deliveredCopies, ...cost(deliveredCpuMs)],
    ['dropped', droppedCopies, ...cost(droppedCpuMs)],
  ];
  return table(['COPIES', 'NUMBER', 'CPU TIME', 'SHARE'], rows, 1);
}

function reasonLines({ reasons }: TravelSummary): string[] {
  if (reasons.length === 0) return [];
  const lines = reasons
    .slice(0, SHOWN_REASONS)
    .flatMap(({ kind, jobs, subject, text, cure }) => [
      `  ${kind}, ${pluralize(jobs, 'job')}${subject && jobs > 1 ? '. For example' : ''}: ${text}`,
      ...(cure ? [`    ${cure}`] : []),
    ]);
  if (reasons.length > SHOWN_REASONS) lines.push(`  and ${reasons.length - SHOWN_REASONS} more; see --json`);
  return ['', 'Why jobs stayed at home:', ...lines];
}
