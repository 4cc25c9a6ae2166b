import type { PeerInfo, RatingInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { factor, figure, whole } from '../format.ts';
import { Meter, PeerBadges } from '../parts/indicators.tsx';
import { Card, Heading } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { cpusOpenToUs, statusOf } from '../peer-status.ts';
import { loadPartners, type Partners } from '../peer-usage.ts';
import { usePolling } from '../polling.ts';
import { href, route } from '../route.ts';

/** Below these chances a rating is shown as doubtful, and then as bad. */
const RATING = { good: 0.8, fair: 0.5 };

export function NoPeers(): VNode {
  return (
    <Empty title="This site has no peers yet">
      Its administrator runs <code>intertie invite</code>, and a partner's gives the token to{' '}
      <code>intertie join</code>.
    </Empty>
  );
}

/** A rating is grey while there is almost no evidence for it. */
export function Rating({ rating: { chance, firstHand, hearsay } }: { rating: RatingInfo }): VNode {
  const evidence = firstHand.successes + firstHand.failures + hearsay.successes + hearsay.failures;
  const tone = chance >= RATING.good ? 'good' : chance >= RATING.fair ? 'warn' : 'bad';
  return <Meter share={chance} tone={evidence < 0.5 ? 'idle' : tone} />;
}

/** What we gave grows to the left of the middle, and what we received to the right. */
function Balance({ peer, maxCpuHours }: { peer: PeerInfo; maxCpuHours: number }): VNode {
  const width = (cpuHours: number): string => `${(100 * cpuHours) / (maxCpuHours || 1)}%`;
  return (
    <span class="balance">
      <span>{figure(peer.givenCpuHours)}</span>
      <span class="side guest">
        <span style={{ width: width(peer.givenCpuHours) }} />
      </span>
      <span class="side borrowed">
        <span style={{ width: width(peer.receivedCpuHours) }} />
      </span>
      <span>{figure(peer.receivedCpuHours)}</span>
    </span>
  );
}

interface PeerColumn extends Column<PeerInfo> {
  /** The highest value comes first. A column without this sorts by name. */
  rank?(peer: PeerInfo): number;
}

function figureColumn(title: string, rank: (peer: PeerInfo) => number, format = whole): PeerColumn {
  return { title, kind: 'figure', cell: (peer) => format(rank(peer)), rank };
}

function ratingColumn(title: string, aspect: keyof PeerInfo['ratings']): PeerColumn {
  return {
    title,
    cell: ({ ratings }) => <Rating rating={ratings[aspect]} />,
    rank: ({ ratings }) => ratings[aspect].chance,
  };
}

function columnsFor(peers: PeerInfo[]): Record<string, PeerColumn> {
  const maxCpuHours = Math.max(...peers.flatMap((peer) => [peer.givenCpuHours, peer.receivedCpuHours]));
  return {
    name: {
      title: 'Site',
      kind: 'long',
      cell: ({ name }) => (
        <a href={href(['peers', name])} class="row-link">
          {name}
        </a>
      ),
    },
    state: {
      title: 'State',
      kind: 'state',
      cell: (peer) => (
        <>
          <PeerBadges peer={peer} /> {peer.relay && <small>via {peer.relay}</small>}
        </>
      ),
      rank: (peer) => ['good', 'warn', 'idle', 'bad'].indexOf(statusOf(peer).tone),
    },
    busy: {
      title: 'CPUs in use',
      kind: 'figure',
      cell: ({ cpus, busyCpus }) =>
        cpus === null ? null : `${busyCpus === null ? '–' : whole(busyCpus)} of ${whole(cpus)}`,
      rank: ({ busyCpus }) => busyCpus ?? -1,
    },
    idle: figureColumn('Free for us', cpusOpenToUs),
    ours: figureColumn('Ours there', ({ ourTasks }) => ourTasks),
    guests: figureColumn('Theirs here', ({ itsGuests }) => itsGuests),
    finishes: ratingColumn('Finishes', 'finishes'),
    punctual: ratingColumn('On time', 'punctual'),
    right: ratingColumn('Right', 'right'),
    speed: figureColumn('Speed', ({ speed }) => speed, factor),
    balance: {
      title: 'CPU-hours given and received',
      kind: 'bar',
      cell: (peer) => <Balance peer={peer} maxCpuHours={maxCpuHours} />,
      rank: (peer) => peer.receivedCpuHours - peer.givenCpuHours,
    },
  };
}

function PeerTable({ peers }: { peers: PeerInfo[] }): VNode {
  const sortedBy = route.value.query.get('sort') ?? 'name';
  const byName = columnsFor(peers);
  const rank = byName[sortedBy]?.rank;
  const columns = Object.entries(byName).map(([name, column]): Column<PeerInfo> => {
    const order = column.rank ? 'descending' : 'ascending';
    return { ...column, sort: { name, order: name === sortedBy ? order : undefined } };
  });
  const rows = rank ? peers.toSorted((a, b) => rank(b) - rank(a)) : peers;
  return <Table columns={columns} rows={rows} keyOf={({ peerId }) => peerId} />;
}

const REMOVED_COLUMNS: Column<Partners['removed'][number]>[] = [
  { title: 'Site', kind: 'long', cell: ({ name }) => name },
  { title: 'CPU-hours given', kind: 'figure', cell: ({ givenCpuHours }) => figure(givenCpuHours) },
  { title: 'Received', kind: 'figure', cell: ({ receivedCpuHours }) => figure(receivedCpuHours) },
];

export function PeersView(): VNode {
  const partners = usePolling(loadPartners, []);
  return (
    <>
      <Heading title="Peers" />
      <Loaded polled={partners}>
        {({ peers, removed, usageScope }) => (
          <>
            <div class="card">{peers.length > 0 ? <PeerTable peers={peers} /> : <NoPeers />}</div>
            {removed.length > 0 && (
              <Card title="Removed peers">
                <Table columns={REMOVED_COLUMNS} rows={removed} keyOf={({ peerId }) => peerId} />
              </Card>
            )}
            {peers.length + removed.length > 0 && (
              <p class="footnote">
                As in <code>intertie usage</code>, CPU-hours count the ended tasks of {usageScope}.
              </p>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
