import { formatDuration, UserError } from '@intertie/common';
import { DAY_MS } from '@intertie/core';
import { sumBy } from 'es-toolkit';
import type { Log } from '../traces/log.ts';
import type { Scenario } from './model.ts';
import type { SiteSettings } from './schema.ts';
import {
  cpusForLoad,
  inWindow,
  type ReplayedJob,
  replayed,
  SKIP_ADVICE,
  type Skipped,
  type SkipReason,
} from './usable-rows.ts';

const MAX_LISTED_LINES = 3;

/** Adds the site, or one for each partition of its log, with a note of the rows that were skipped. */
export function addSitesFromLog(scenario: Scenario, site: SiteSettings, log: Log): void {
  const rows = log.jobs.filter((row) => inWindow(row, site));
  const lastMs = log.jobs.at(-1)?.submitMs ?? 0;
  if (rows.length === 0) {
    throw new UserError(
      `${site.name}: no job of ${site.trace} falls within from and length. Its last is submitted at ${formatDuration(lastMs)}.`,
    );
  }
  const skipped: Skipped = log.fragments.length > 0 ? { 'cut short': log.fragments.length } : {};
  if (log.repeats > 0) skipped.repeated = log.repeats;
  const parts = new Map<string, ReplayedJob[]>();
  for (const row of rows) {
    const job = replayed(row, site);
    if (typeof job === 'string') {
      skipped[job] = (skipped[job] ?? 0) + 1;
      continue;
    }
    // Partitions are named by users too, and these names go into tables and CSV.
    const name = site.split
      ? `${site.name}-${row.partition.replace(/[^\w.+-]/g, '_') || 'none'}`.slice(0, 63)
      : site.name;
    if (!parts.get(name)?.push(job)) parts.set(name, [job]);
  }
  scenario.skipped[site.name] = skipped;
  const note = skipNote(site.name, skipped, rows.length + log.fragments.length + log.repeats, log.fragments);
  if (parts.size === 0) throw new UserError(note ?? '');
  if (note) scenario.notes.push(note);
  if (rows.every(({ user }) => user === '' || user === '-1')) {
    scenario.notes.push(
      `${site.name}: the log names no users, so its jobs take part all together or not at all.`,
    );
  }

  // The span is at least a day, because all the jobs of a log may have been submitted at once.
  const firstMs = Math.max(0, site.from ?? rows[0]?.submitMs ?? 0);
  const spanMs = Math.max((rows.at(-1)?.submitMs ?? 0) - firstMs, DAY_MS);
  for (const [name, jobs] of parts) {
    const cpus = site.cpus ?? cpusForLoad(jobs, spanMs * site.speed, site.load ?? 1);
    scenario.sites.push({ ...site, name, jobs, cpus });
  }
}

function skipNote(name: string, skipped: Skipped, rows: number, fragments: number[]): string | undefined {
  const reasons = (Object.entries(skipped) as [SkipReason, number][]).sort(([, a], [, b]) => b - a);
  const [commonest] = reasons;
  if (!commonest) return undefined;
  const total = sumBy(reasons, ([, count]) => count);
  const lines = ` (line ${fragments.slice(0, MAX_LISTED_LINES).join(', ')}${fragments.length > MAX_LISTED_LINES ? ' and more' : ''})`;
  const list = reasons
    .map(([reason, count]) => `${count} ${reason}${reason === 'cut short' ? lines : ''}`)
    .join(', ');
  const advice = 2 * total > rows ? ` That is most of the log. ${SKIP_ADVICE[commonest[0]]}` : '';
  return `${name}: skipped ${total} of ${rows} rows: ${list}.${advice}`;
}
