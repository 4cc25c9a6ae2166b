import type { SlurmExplanation } from '@intertie/api';
import { formatDuration, formatSize } from '@intertie/common';
import { groupBy, orderBy, uniq, uniqBy } from 'es-toolkit';
import { pluralize, table } from '../terminal/print.ts';

type ExplainedPart = SlurmExplanation['parts'][number];
type ExplainedCopy = ExplainedPart['copies'][number];

/** An array may have thousands of each. The JSON has them all. */
const SHOWN = { parts: 20, ranges: 8, drops: 5 };

export function slurmExplanationLines({ slurmId, name, owner, parts }: SlurmExplanation): string[] {
  const title = `Slurm job ${slurmId} (${name})${owner ? ` of ${owner}` : ''}`;
  const lines = parts.slice(0, SHOWN.parts).flatMap((part) => partLines(part, title));
  if (parts.length > SHOWN.parts)
    lines.push(`There are ${parts.length - SHOWN.parts} more groups of tasks; see --json.`);
  const copies = parts.flatMap((part) => part.copies);
  return [...lines, ...dropLines(copies), ...sentLines(copies)];
}

function partLines(part: ExplainedPart, title: string): string[] {
  const { tasks, reason } = part;
  const isOne = !tasks || (tasks.length === 1 && tasks[0]?.[0] === tasks[0]?.[1]);
  const subject = tasks ? `${isOne ? 'Task' : 'Tasks'} ${rangesText(tasks)} of ${title}` : title;
  const details = [reason?.text, reason?.cure, savingText(part, isOne)];
  return [`${subject} ${predicate(part, isOne)}.`, ...details.flatMap((line) => (line ? `  ${line}` : []))];
}

function predicate({ state, copies }: ExplainedPart, isOne: boolean): string {
  const s = isOne ? 's' : '';
  const where = (fate: ExplainedCopy['fate']): string =>
    uniq(copies.flatMap((copy) => (copy.fate === fate && copy.site) || [])).join(' and ') || 'a partner';
  switch (state) {
    case 'waiting':
      return `wait${s} at home, and may still travel`;
    case 'copying':
      return `wait${s} at home, while ${isOne ? 'a copy is' : 'copies are'} tried at ${where('open')}`;
    case 'delivering':
      return `ran at ${where('open')}, and wait${s} for Slurm to deliver the result`;
    case 'travelled':
      return `travelled to ${where('delivered')}`;
    case 'home':
      return 'stayed at home';
    case 'cancelled':
      return `${isOne ? 'was' : 'were'} cancelled while waiting`;
  }
}

function savingText({ state, savedMs, isLowerBound }: ExplainedPart, isOne: boolean): string | undefined {
  if (state !== 'travelled') return undefined;
  if (savedMs === undefined) return 'Slurm had planned no start at home, so the waiting saved is not known.';
  const amount = `${formatDuration(savedMs)} of waiting${isOne ? '' : ' in all'}`;
  return isLowerBound
    ? `That saved at least ${amount}, and perhaps far more, since Slurm had planned no start at home.`
    : `That saved about ${amount}, by Slurm's own plan.`;
}

function rangesText(tasks: [number, number][]): string {
  const shown = tasks
    .slice(0, SHOWN.ranges)
    .map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return `${shown.join(',')}${tasks.length > SHOWN.ranges ? ',…' : ''}`;
}

function dropLines(copies: ExplainedCopy[]): string[] {
  const dropped = copies.filter(({ fate }) => fate === 'dropped');
  if (dropped.length === 0) return [];
  const lines = dropped.slice(0, SHOWN.drops).map(({ job, task, site, reason }) => {
    const which = `Copy ${job}${task === undefined ? '' : ` of task ${task}`}${site ? `, at ${site}` : ''}`;
    return `  ${which}: ${reason?.text}`;
  });
  if (dropped.length > SHOWN.drops) lines.push(`  and ${dropped.length - SHOWN.drops} more; see --json`);
  return ['', 'Dropped copies, which changed nothing at home:', ...lines];
}

/** Several copies may have been given the same directory, and the row is that of the largest. */
function sentLines(copies: ExplainedCopy[]): string[] {
  const bySite = groupBy(copies, ({ site, alsoSentTo = [] }) =>
    site ? `Sent to ${[site, ...alsoSentTo].join(' and ')}` : 'Offered to partners',
  );
  return Object.entries(bySite).flatMap(([heading, ofSite]) => {
    const trees = ofSite.flatMap(({ sent }) => sent);
    const rows = uniqBy(orderBy(trees, ['path', 'bytes'], ['asc', 'desc']), ({ path }) => path).map(
      ({ path, files, bytes }) => [path, pluralize(files, 'file'), formatSize(bytes)],
    );
    const count = ofSite.length === 1 ? '' : `, for ${ofSite.length} copies`;
    const listing = table(['PATH', 'FILES', 'SIZE'], rows, 1).slice(1);
    return [
      '',
      `${heading}${count}, with the script and its environment:`,
      ...listing.map((line) => `  ${line}`),
    ];
  });
}
