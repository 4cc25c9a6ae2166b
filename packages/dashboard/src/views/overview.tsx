import type { LoadSample, LoadSpan, PeerInfo, SiteInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { FederationMap } from '../charts/federation-map.tsx';
import { PredictionChart } from '../charts/prediction-chart.tsx';
import { type Layer, TimeChart } from '../charts/time-chart.tsx';
import { figure, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { useLive } from '../live.ts';
import { Choice } from '../parts/controls.tsx';
import { Card, Tile, Tiles } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { isLending } from '../peer-standing.ts';
import { chosen, href } from '../route.ts';
import { JobTable } from './jobs.tsx';
import { NoPeers } from './peers.tsx';
import { usePredictions } from './predictions.tsx';

const LATEST_JOBS = 6;
const SPANS: Record<LoadSpan, string> = { '10m': '10 min', '1h': '1 hour', '24h': '24 hours' };
const CPU_LAYERS: Layer[] = [
  { field: 'ownCpus', label: 'Ours here', colour: 'own' },
  { field: 'guestCpus', label: 'Guests', colour: 'guest' },
  { field: 'borrowedCpus', label: 'Ours at peers', colour: 'borrowed' },
];
const CAPACITY: Layer = { field: 'cpus', label: 'This site has', colour: 'dashed' };
const QUEUE_LAYERS: Layer[] = [{ field: 'waitingTasks', label: 'Waiting', colour: 'queue' }];

function Headlines({ now, peers }: { now: LoadSample; peers: PeerInfo[] }): VNode {
  const sum = (field: 'idleCpus' | 'givenCpuHours' | 'receivedCpuHours', some = peers): number =>
    some.reduce((all, peer) => all + (peer[field] ?? 0), 0);
  const connected = peers.filter((peer) => peer.connected).length;
  const standby = peers.filter((peer) => peer.standby).length;
  const lenders = peers.filter(isLending);
  return (
    <Tiles>
      <Tile
        label="CPUs in use here"
        value={whole(now.ownCpus + now.guestCpus)}
        note={`of ${whole(now.cpus)}`}
      />
      <Tile
        label="Tasks running"
        value={whole(now.runningTasks)}
        note={`${whole(now.waitingTasks)} waiting`}
      />
      <Tile
        label="Peers connected"
        value={whole(connected)}
        note={`of ${whole(peers.length)}${standby > 0 ? `, ${whole(standby)} on standby` : ''}`}
      />
      <Tile
        label="CPUs borrowed"
        value={whole(now.borrowedCpus)}
        note={`${whole(sum('idleCpus', lenders))} more idle`}
      />
      <Tile
        label="CPU-hours received"
        value={figure(sum('receivedCpuHours'))}
        note={`${figure(sum('givenCpuHours'))} given`}
      />
    </Tiles>
  );
}

export function Overview({ site }: { site: SiteInfo }): VNode {
  const span = chosen('span', Object.keys(SPANS) as LoadSpan[]) ?? '10m';
  const state = useLive(() => Promise.all([gateway.load(span), gateway.peers()]), [span]);
  const jobs = useLive(() => gateway.jobs(LATEST_JOBS), []);
  const predictions = usePredictions();
  return (
    <Loaded live={state}>
      {([load, peers]) => (
        <>
          <h1 class="unseen">Overview</h1>
          <Headlines now={load.now} peers={peers} />
          <div class="split">
            <Card title="Federation" aside={<a href={href(['peers'])}>All peers</a>}>
              {peers.length > 0 ? <FederationMap site={site} now={load.now} peers={peers} /> : <NoPeers />}
            </Card>
            <div class="stack">
              <Card
                title="CPUs in use"
                aside={<Choice label="Span" name="span" options={SPANS} current={span} />}
              >
                <TimeChart label="CPUs in use over time" load={load} layers={CPU_LAYERS} limit={CAPACITY} />
              </Card>
              <Card title="Queue">
                <TimeChart label="Waiting tasks over time" load={load} layers={QUEUE_LAYERS} />
              </Card>
            </div>
          </div>
          <div class="split">
            <Card title="Latest jobs" aside={<a href={href(['jobs'])}>All jobs</a>}>
              <Loaded live={jobs}>{({ items }) => <JobTable jobs={items} isBrief />}</Loaded>
            </Card>
            <Card title="Predicted and actual runtimes" aside={<a href={href(['predictions'])}>Details</a>}>
              <Loaded live={predictions}>{(value) => <PredictionChart predictions={value} />}</Loaded>
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}
