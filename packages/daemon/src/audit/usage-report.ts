import type { UsageInfo, UsageQuery } from '@intertie/api';
import { UserError } from '@intertie/common';
import { DAY_MS, type DailyUsage, HOUR_MS, type Party, timeKey } from '@intertie/core';
import type { Store } from '../store/store.ts';

const PAGE_ROWS = 5_000;
const MAX_ROWS = 200_000;
const DATE_CHARS = { year: 4, month: 7, week: 10, day: 10 } as const;

type Group = Pick<UsageInfo, 'period' | 'peer' | 'peerId' | 'user'>;

/** Sums the daily usage records that `includes` accepts, in the order of period, peer and user. */
export async function reportUsage(
  store: Store,
  query: UsageQuery,
  includes: (party: Party) => boolean,
): Promise<UsageInfo[]> {
  const rows = new Map<string, UsageInfo>();
  // A day's keys all sort after the bare time of that day, so `until` itself is left out.
  const [gte, lte] = [query.since, query.until].map((date) => date && timeKey(Date.parse(date)));
  for await (const page of store.pages('usage', { gte, lte, limit: PAGE_ROWS })) {
    for (const [, day] of page) {
      if (!includes(day)) continue;
      const group = groupOf(day, query);
      const name = [group.period, group.peer, group.peerId, group.user].join(' ');
      const row = rows.get(name) ?? { ...group, given: noUsage(), received: noUsage(), local: noUsage() };
      rows.set(name, row);
      const amount = row[day.direction];
      amount.attempts += day.attempts;
      amount.cpuHours += day.cpuMs / HOUR_MS;
      amount.gpuHours += day.gpuMs / HOUR_MS;
    }
    if (rows.size > MAX_ROWS)
      throw new UserError(`That report has more than ${MAX_ROWS} rows. Ask for fewer days, or for one peer.`);
  }
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}

function noUsage(): UsageInfo['given'] {
  return { attempts: 0, cpuHours: 0, gpuHours: 0 };
}

function groupOf({ dayAt, direction, site, siteName, user }: DailyUsage, { by, period }: UsageQuery): Group {
  const byPeer = by?.includes('peer');
  const daysSinceMonday = (new Date(dayAt).getUTCDay() + 6) % 7;
  const firstAt = period === 'week' ? dayAt - daysSinceMonday * DAY_MS : dayAt;
  const fullName = direction === 'given' ? `${user}@${siteName}` : user;
  return {
    period: period ? new Date(firstAt).toISOString().slice(0, DATE_CHARS[period]) : null,
    peer: byPeer ? siteName : null,
    peerId: byPeer ? site : null,
    user: by?.includes('user') ? fullName : null,
  };
}
