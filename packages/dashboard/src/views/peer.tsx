import type { NodeClassInfo, PeerInfo, RatingInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { counted, duration, factor, figure, percent, size, whole } from '../format.ts';
import { PeerBadges } from '../parts/indicators.tsx';
import { Card, Facts, Heading, Tile } from '../parts/layout.tsx';
import { Empty, Loaded, Notice } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { cpusOpenToUs } from '../peer-status.ts';
import { loadPartners } from '../peer-usage.ts';
import { usePolling } from '../polling.ts';
import { href } from '../route.ts';
import { Rating } from './peers.tsx';

const HOUR_MS = 3_600_000;

function votes({ successes, failures }: RatingInfo['firstHand']): string {
  return `${figure(successes)} yes, ${figure(failures)} no`;
}

const RATING_COLUMNS: Column<[string, RatingInfo]>[] = [
  { title: 'Whether it', kind: 'name', cell: ([words]) => words },
  { title: 'Chance', cell: ([, rating]) => <Rating rating={rating} /> },
  { title: 'We saw', kind: 'figure', cell: ([, { firstHand }]) => votes(firstHand) },
  { title: 'Others say, weighed', kind: 'figure', cell: ([, { hearsay }]) => votes(hearsay) },
];

const NODE_COLUMNS: Column<NodeClassInfo>[] = [
  {
    title: 'Platform',
    kind: 'name',
    cell: ({ platform, cpuLevel, libc }) => [platform, cpuLevel, libc].filter(Boolean).join(', '),
  },
  { title: 'Nodes', kind: 'figure', cell: ({ nodes }) => whole(nodes) },
  { title: 'CPUs each', kind: 'figure', cell: ({ cpus }) => whole(cpus) },
  { title: 'Memory', kind: 'figure', cell: ({ memoryBytes }) => size(memoryBytes) },
  { title: 'GPUs', kind: 'figure', cell: ({ gpus }) => whole(gpus) },
];

function intervalText(perHour: number): string {
  return perHour < 1e-7 ? 'never' : `every ${duration(HOUR_MS / perHour)}`;
}

function Reputation({ peer }: { peer: PeerInfo }): VNode {
  const { ratings, allowance, onProbation, credibility, failureRates } = peer;
  const rows = Object.entries({
    'finishes tasks': ratings.finishes,
    'starts them on time': ratings.punctual,
    'returns right results': ratings.right,
  });
  return (
    <Card title="Reputation">
      <Table columns={RATING_COLUMNS} rows={rows} keyOf={([words]) => words} />
      <p class="footnote">The counts fade with time, so recent tasks weigh most.</p>
      <Facts
        facts={{
          'May hold': `${counted(allowance, 'task')} of ours${onProbation ? ', on probation' : ''}`,
          'A node fails': intervalText(failureRates.nodePerHour),
          'The link fails': intervalText(failureRates.linkPerHour),
          'Its software fails': `${percent(failureRates.software)} of attempts`,
          'Its ratings of others count': credibility !== null && percent(credibility),
        }}
      />
    </Card>
  );
}

function PeerNotices({ peer }: { peer: PeerInfo }): VNode {
  const { name, suspended, suspendsUs, problem, avoided } = peer;
  return (
    <>
      {suspended && (
        <Notice tone="warn">
          It has been suspended since this site was restored or rolled back, so no work passes either way. An
          administrator here can end that with <code>intertie confirm --partners {name}</code>.
        </Notice>
      )}
      {suspendsUs && (
        <Notice tone="warn">
          It was restored or rolled back, and has suspended this site. Its administrator can end that with{' '}
          <code>intertie confirm</code>.
        </Notice>
      )}
      {problem && <Notice tone="warn">It could not be reached: {problem}</Notice>}
      {peer.outOfDate && (
        <Notice tone="warn">
          It runs an older Intertie, which its administrator should upgrade. Until then it gets no task that
          needs a feature that it lacks ({peer.lacks.join(', ')}).
        </Notice>
      )}
      {avoided && (
        <Notice tone="warn">
          It is avoided: {avoided.reason}. One task may try it{' '}
          {avoided.probeInMs > 0 ? `in ${duration(avoided.probeInMs)}` : 'now'}.
        </Notice>
      )}
    </>
  );
}

function PeerDetails({ peer, usageScope }: { peer: PeerInfo; usageScope: string }): VNode {
  const { name, nodeClasses, cpus, busyCpus } = peer;
  return (
    <>
      <Heading title={name} breadcrumbs={[{ label: 'Peers', href: href(['peers']) }]}>
        <PeerBadges peer={peer} />
      </Heading>
      <PeerNotices peer={peer} />
      <dl class="tiles">
        <Tile
          label="CPUs in use"
          value={busyCpus === null ? '–' : whole(busyCpus)}
          note={cpus === null ? undefined : `of ${whole(cpus)}`}
          detail={`${whole(cpusOpenToUs(peer))} free for us`}
        />
        <Tile
          label="Our tasks there"
          value={whole(peer.ourTasks)}
          detail={`${whole(peer.itsGuests)} of its own here`}
        />
        <Tile
          label="CPU-hours received"
          value={figure(peer.receivedCpuHours)}
          note={`${figure(peer.givenCpuHours)} given`}
          detail={usageScope}
        />
        <Tile
          label="Files received"
          value={size(peer.bytesReceived)}
          note={`${size(peer.bytesSent)} sent`}
          detail="since this gateway last started"
        />
        <Tile label="Speed" value={factor(peer.speed)} note="ours" />
      </dl>
      <div class="split">
        <Reputation peer={peer} />
        <Card title="Machines">
          {nodeClasses.length > 0 && (
            <Table columns={NODE_COLUMNS} rows={nodeClasses} keyOf={JSON.stringify} />
          )}
          <Facts
            facts={{
              Tags: peer.tags.join(', '),
              'Reached through': peer.relay,
              Addresses: peer.addresses.join(' '),
              'Peer id': peer.peerId,
            }}
          />
        </Card>
      </div>
    </>
  );
}

export function PeerView({ name }: { name: string }): VNode {
  const partners = usePolling(loadPartners, []);
  return (
    <Loaded polled={partners}>
      {({ peers, usageScope }) => {
        const peer = peers.find((each) => each.name === name);
        if (peer) return <PeerDetails peer={peer} usageScope={usageScope} />;
        return (
          <Empty title="This site has no such peer">
            <a href={href(['peers'])}>See those that it has</a>
          </Empty>
        );
      }}
    </Loaded>
  );
}
