import { formatDuration } from '@intertie/common';
import type { LinkConditions, SiteConditions, Testnet } from '@intertie/sim-harness';
import { print, printJson, table } from '../terminal/print.ts';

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
  const cells = rows.map((row) => [
    row.name,
    row.cpus,
    row.state,
    row.pid,
    row.connectedPeers,
    row.dir,
    [...linkWords(row.links), ...siteWords(row)].join('; ') || null,
  ]);
  print(...table(['SITE', 'CPUS', 'STATE', 'PID', 'PEERS', 'DIRECTORY', 'FAULTS'], cells));
}

function linkWords(links: Link[]): string[] {
  const sitesByFault = new Map<string, string[]>();
  for (const { to, cut, delayMs } of links) {
    const fault = { silent: 'cut off from', reset: 'reset by', none: `${formatDuration(delayMs)} from` }[cut];
    sitesByFault.set(fault, [...(sitesByFault.get(fault) ?? []), to]);
  }
  return [...sitesByFault].map(([fault, sites]) => `${fault} ${sites.join()}`);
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
