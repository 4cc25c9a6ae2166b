import type { SlurmJobInfo, TravelState, TravelSummary } from '@intertie/api';
import type { VNode } from 'preact';
import { counted, duration, moment, percent, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { Badge } from '../parts/indicators.tsx';
import { Card, Heading, Tile } from '../parts/layout.tsx';
import { Empty, Loaded, Message } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { usePolling } from '../polling.ts';
import { href } from '../route.ts';
import type { Tone } from '../tone.ts';

const LISTED = { jobs: 100, latestJobs: 6, reasons: 10 };

/** A job that stays at home has not failed, so no state is shown as bad. */
const TONES: Record<TravelState, Tone> = {
  waiting: 'idle',
  copying: 'busy',
  delivering: 'busy',
  travelled: 'good',
  home: 'idle',
  cancelled: 'warn',
};

export function TravelBadge({ state, tasks }: { state: TravelState; tasks?: number }): VNode {
  return <Badge tone={TONES[state]} label={tasks === undefined ? state : `${whole(tasks)} ${state}`} />;
}

const JOB_COLUMNS: Column<SlurmJobInfo>[] = [
  {
    title: 'Slurm job',
    kind: 'long',
    cell: ({ slurmId, name, owner }) => (
      <a href={href(['slurm', slurmId], { user: owner })} class="row-link">
        <span class="faint">{slurmId}</span> {name}
      </a>
    ),
  },
  { title: 'User', kind: 'name', cell: ({ owner }) => owner },
  {
    title: 'Fate',
    kind: 'name',
    cell: ({ counts, isArray }) =>
      Object.entries(counts).map(([state, tasks]) => (
        <span key={state}>
          <TravelBadge state={state as TravelState} tasks={isArray ? tasks : undefined} />{' '}
        </span>
      )),
  },
  { title: 'Ran at', kind: 'name', cell: ({ sites }) => sites.join(', ') || null },
  {
    title: 'Saved',
    kind: 'figure',
    cell: ({ savedMs }) => (savedMs === undefined ? null : duration(savedMs)),
  },
  { title: 'Why not', kind: 'long', cell: ({ reason }) => reason?.text },
  { title: 'Submitted', kind: 'figure', cell: ({ submittedAt }) => moment(submittedAt) },
];

const REASON_COLUMNS: Column<TravelSummary['reasons'][number]>[] = [
  { title: 'Reason', kind: 'name', cell: ({ kind }) => kind },
  { title: 'Jobs', kind: 'figure', cell: ({ jobs }) => whole(jobs) },
  { title: 'For example', kind: 'long', cell: ({ text }) => text },
  { title: 'Cure', kind: 'long', cell: ({ cure }) => cure && <Message text={cure} /> },
];

function SlurmJobTable({ jobs }: { jobs: SlurmJobInfo[] }): VNode {
  const keyOf = ({ slurmId, owner, submittedAt }: SlurmJobInfo): string =>
    `${slurmId} ${owner} ${submittedAt}`;
  return <Table columns={JOB_COLUMNS} rows={jobs} keyOf={keyOf} />;
}

/** It shows nothing at a site where nobody uses `intertie sbatch`. */
export function LatestSlurmJobs(): VNode | null {
  const { value: jobs = [] } = usePolling(() => gateway.slurmJobs(LISTED.latestJobs), []);
  if (jobs.length === 0) return null;
  return (
    <Card title="Latest Slurm jobs" aside={<a href={href(['slurm'])}>All Slurm jobs</a>}>
      <SlurmJobTable jobs={jobs} />
    </Card>
  );
}

function SummaryTiles({ summary }: { summary: TravelSummary }): VNode {
  const { jobs, waited, travelled, share, shareOfWaited, droppedCpuMs, deliveredCpuMs } = summary;
  const shareText = (value: number | null): string => (value === null ? '–' : percent(value));
  return (
    <dl class="tiles">
      <Tile
        label="Travelled"
        value={shareText(share)}
        detail={`${whole(travelled)} of ${counted(jobs, 'job')}`}
      />
      <Tile
        label="Of those that waited"
        value={shareText(shareOfWaited)}
        detail={`${whole(travelled)} of ${counted(waited, 'job')}`}
      />
      <Tile
        label="Waiting saved"
        value={duration(summary.savedMs)}
        detail={`in the last ${summary.days} days`}
      />
      <Tile
        label="CPU time dropped"
        value={duration(droppedCpuMs)}
        detail={`beside ${duration(deliveredCpuMs)} delivered`}
      />
    </dl>
  );
}

export function SlurmJobsView(): VNode {
  const polled = usePolling(() => Promise.all([gateway.travelSummary(), gateway.slurmJobs(LISTED.jobs)]), []);
  return (
    <>
      <Heading title="Slurm jobs" />
      <Loaded polled={polled}>
        {([summary, jobs]) => (
          <>
            {summary.jobs > 0 && <SummaryTiles summary={summary} />}
            {summary.reasons.length > 0 && (
              <Card title="Why jobs stayed at home">
                <Table
                  columns={REASON_COLUMNS}
                  rows={summary.reasons.slice(0, LISTED.reasons)}
                  keyOf={({ kind }) => kind}
                />
              </Card>
            )}
            <Card title="Latest jobs">
              {jobs.length > 0 ? (
                <SlurmJobTable jobs={jobs} />
              ) : (
                <Empty title="No Slurm jobs yet">
                  Jobs appear here after <code>intertie allow</code> and <code>intertie sbatch</code>.
                </Empty>
              )}
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
