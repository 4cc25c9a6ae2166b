import { formatDuration } from '@intertie/common';
import type { LinkConditions, SiteConditions, Testnet } from '@intertie/sim-harness';
import { groupBy } from 'es-toolkit';
import { print, printJson, recordTable } from '../terminal/print.ts';

type Link = LinkConditions & { to: string };

export async function printStatus(testnet: Testnet, json: boolean): Promise<void> {
  const { conditions } = testnet;
  const rows = await Promise.all(
    testnet.sites.map(async ({ name, dir, cpus, pid, state, client }) => {
      const peers = state === 'running' ? await client.peers().catch(() => []) : [];
      return {
        name,
        dir,
        cpus,
        state,
        running: pid !== undefined,
        pid: pid ?? null,
        connectedPeers: state === 'paused' ? null : peers.filter(({ connected }) => connected).length,
        ...conditions.site(name),
        links: testnet
          .othersThan([name])
          .map((to) => ({ to, ...conditions.link(name, to) }))
          .filter(({ cut, delayMs }) => cut !== 'none' || delayMs > 0),
      };
    }),
  );
  if (json) return printJson(rows);
  const shown = rows.map((row) => ({
    SITE: row.name,
    CPUS: row.cpus,
    STATE: row.state,
    PID: row.pid,
    PEERS: row.connectedPeers,
    DIRECTORY: row.dir,
    FAULTS: [...linkWords(row.links), ...siteWords(row)].join('; ') || null,
  }));
  print(...recordTable(shown));
}

function linkWords(links: Link[]): string[] {
  const wordsFor = ({ cut, delayMs }: Link): string =>
    ({ silent: 'cut off from', reset: 'reset by', none: `${formatDuration(delayMs)} from` })[cut];
  return Object.entries(groupBy(links, wordsFor)).map(
    ([words, same]) => `${words} ${same.map(({ to }) => to)}`,
  );
}

function siteWords({ slowdown, failing, corrupting, skewMs }: SiteConditions): string[] {
  const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
  return [
    slowdown !== 1 && `tasks take ${slowdown} times as long`,
    failing > 0 && `fails ${percent(failing)} of tasks`,
    corrupting > 0 && `corrupts ${percent(corrupting)} of results`,
    skewMs !== 0 && `clock ${formatDuration(Math.abs(skewMs))} ${skewMs > 0 ? 'ahead' : 'behind'}`,
  ].filter((words) => words !== false);
}
