import type { LoadInfo, LoadSample, LoadSpan, SiteInfo } from '@intertie/api';
import { countBy, omit, sumBy } from 'es-toolkit';
import type { VNode } from 'preact';
import { Federation } from '../charts/federation.tsx';
import { PredictionChart } from '../charts/prediction-chart.tsx';
import { type Layer, TimeChart } from '../charts/time-chart.tsx';
import { figure, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { Choice } from '../parts/controls.tsx';
import { Card, Tile } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { cpusOpenToUs, statusOf } from '../peer-status.ts';
import { loadPartners, type Partners } from '../peer-usage.ts';
import { usePolling } from '../polling.ts';
import { chosen, href } from '../route.ts';
import { JobTable } from './jobs.tsx';
import { NoPeers } from './peers.tsx';
import { usePredictions } from './predictions.tsx';
import { LatestSlurmJobs } from './slurm-jobs.tsx';

const LATEST_JOBS = 6;
const SPANS: Record<LoadSpan, string> = { '10m': '10 min', '1h': '1 hour', '24h': '24 hours' };
const CPU_LAYERS: Layer[] = [
  { field: 'ownCpus', label: 'Ours here', colour: 'own' },
  { field: 'guestCpus', label: 'Guests', colour: 'guest' },
  { field: 'borrowedCpus', label: 'Ours at peers', colour: 'borrowed' },
];
const OTHER_JOBS: Layer = { field: 'otherCpus', label: 'Other jobs', colour: 'used' };
const CAPACITY: Layer = { field: 'cpus', label: 'This site has', colour: 'dashed' };
const QUEUE_LAYERS: Layer[] = [{ field: 'waitingTasks', label: 'Waiting', colour: 'queue' }];

/** Lists the counts that are above zero, as in "3 ours, 1 guest". */
function breakdown(counts: Record<string, number>): string {
  const parts = Object.entries(counts).filter(([, count]) => count > 0);
  return parts.map(([words, count]) => `${whole(count)} ${words}`).join(', ');
}

function SummaryTiles({ now, partners }: { now: LoadSample; partners: Partners }): VNode {
  const { ownCpus, guestCpus, otherCpus, runningTasks, runningGuests } = now;
  const { peers, removed, usageScope } = partners;
  const cpuHours = (field: 'givenCpuHours' | 'receivedCpuHours'): string =>
    figure(sumBy([...peers, ...removed], (peer) => peer[field]));
  const peersByStatus = countBy(peers, (peer) => statusOf(peer).label);
  return (
    <dl class="tiles">
      <Tile
        label="CPUs in use here"
        value={whole(ownCpus + guestCpus + otherCpus)}
        note={`of ${whole(now.cpus)}`}
        detail={breakdown({ 'by us': ownCpus, 'by guests': guestCpus, 'by other jobs': otherCpus })}
      />
      <Tile
        label="Tasks running"
        value={whole(runningTasks + runningGuests)}
        note={`${whole(now.waitingTasks)} waiting`}
        detail={breakdown({
          'of ours': runningTasks,
          [runningGuests === 1 ? 'guest' : 'guests']: runningGuests,
        })}
      />
      <Tile
        label="Peers connected"
        value={whole(peers.filter((peer) => peer.connected).length)}
        note={`of ${whole(peers.length)}`}
        detail={breakdown(omit(peersByStatus, ['connected']))}
      />
      <Tile
        label="CPUs borrowed"
        value={whole(now.borrowedCpus)}
        detail={`${whole(sumBy(peers, cpusOpenToUs))} more free for us`}
      />
      <Tile
        label="CPU-hours received"
        value={cpuHours('receivedCpuHours')}
        note={`${cpuHours('givenCpuHours')} given`}
        detail={usageScope}
      />
    </dl>
  );
}

/** Other jobs are drawn only where there have been some, as at a Slurm site. */
function cpuLayersOf({ samples, now }: LoadInfo): Layer[] {
  return [...samples, now].some(({ otherCpus }) => otherCpus > 0) ? [OTHER_JOBS, ...CPU_LAYERS] : CPU_LAYERS;
}

export function Overview({ site }: { site: SiteInfo }): VNode {
  const span = chosen('span', Object.keys(SPANS) as LoadSpan[]) ?? '10m';
  const state = usePolling(() => Promise.all([gateway.load(span), loadPartners()]), [span]);
  const jobs = usePolling(() => gateway.jobs(LATEST_JOBS), []);
  const predictions = usePredictions();
  return (
    <Loaded polled={state}>
      {([load, partners]) => (
        <>
          <h1 class="visually-hidden">Overview</h1>
          <SummaryTiles now={load.now} partners={partners} />
          <div class="split">
            <Card title="Federation" aside={<a href={href(['peers'])}>All peers</a>}>
              {partners.peers.length > 0 ? (
                <Federation site={site} now={load.now} peers={partners.peers} />
              ) : (
                <NoPeers />
              )}
            </Card>
            <div class="stack">
              <Card
                title="CPUs in use"
                aside={<Choice label="Span" name="span" options={SPANS} current={span} />}
              >
                <TimeChart
                  label="CPUs in use over time"
                  load={load}
                  layers={cpuLayersOf(load)}
                  limit={CAPACITY}
                />
              </Card>
              <Card title="Queue">
                <TimeChart label="Waiting tasks over time" load={load} layers={QUEUE_LAYERS} />
              </Card>
            </div>
          </div>
          <div class="split">
            <Card title="Latest jobs" aside={<a href={href(['jobs'])}>All jobs</a>}>
              <Loaded polled={jobs}>{({ items }) => <JobTable jobs={items} isBrief />}</Loaded>
            </Card>
            <Card title="Predicted and actual runtimes" aside={<a href={href(['predictions'])}>Details</a>}>
              <Loaded polled={predictions}>{(value) => <PredictionChart predictions={value} />}</Loaded>
            </Card>
          </div>
          <LatestSlurmJobs />
        </>
      )}
    </Loaded>
  );
}
