import type { JobInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { commandLine, elapsed, moment, shortened, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { GoTo, Pager } from '../parts/controls.tsx';
import { ProgressBar, StateBadge } from '../parts/indicators.tsx';
import { Heading } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { usePolling } from '../polling.ts';
import { href, pageStart } from '../route.ts';
import { LatestSlurmJobs } from './slurm-jobs.tsx';

const PAGE_JOBS = 50;
const COMMAND_CHARS = 200;

export const JOB_COLUMNS = {
  job: {
    title: 'Job',
    kind: 'long',
    cell: ({ id, name }) => (
      <a href={href(['jobs', id])} class="row-link">
        <span class="faint">{id}</span> {name}
      </a>
    ),
  },
  owner: { title: 'User', kind: 'name', cell: ({ owner }) => owner },
  state: { title: 'State', kind: 'state', cell: ({ state }) => <StateBadge state={state} /> },
  progress: { title: 'Progress', kind: 'bar', cell: (job) => <ProgressBar job={job} /> },
  ended: {
    title: 'Tasks ended',
    kind: 'figure',
    cell: ({ total, counts }) => `${whole(total - counts.waiting - counts.running)} of ${whole(total)}`,
  },
} satisfies Record<string, Column<JobInfo>>;

const DETAILS: Column<JobInfo>[] = [
  {
    title: 'Command',
    kind: 'long',
    cell: ({ command, modules }) =>
      modules?.map(({ name }) => name).join(', ') ?? (
        <code class="excerpt">{shortened(commandLine(command), COMMAND_CHARS)}</code>
      ),
  },
  { title: 'Submitted', kind: 'figure', cell: ({ submittedAt }) => moment(submittedAt) },
  {
    title: 'Took',
    kind: 'figure',
    cell: ({ submittedAt, finishedAt }) => finishedAt && elapsed(submittedAt, finishedAt),
  },
];

export function JobTable({ jobs, isBrief = false }: { jobs: JobInfo[]; isBrief?: boolean }): VNode {
  if (jobs.length === 0) {
    return (
      <Empty title="No jobs yet">
        Try <code>intertie submit --array 1-20 -- sleep 5</code>
      </Empty>
    );
  }
  const columns = [...Object.values(JOB_COLUMNS), ...(isBrief ? [] : DETAILS)];
  return <Table columns={columns} rows={jobs} keyOf={({ id }) => id} />;
}

export function JobsView(): VNode {
  const from = pageStart();
  const jobs = usePolling(() => gateway.jobs(PAGE_JOBS, from), [from]);
  return (
    <>
      <Heading title="Jobs">
        <GoTo label="Go to job" path={['jobs']} />
      </Heading>
      {from === undefined && <LatestSlurmJobs />}
      <div class="card">
        <Loaded polled={jobs}>
          {({ items, next }) => (
            <>
              {items.length === 0 && from !== undefined ? (
                <Empty title="No older jobs" />
              ) : (
                <JobTable jobs={items} />
              )}
              {(from !== undefined || next !== null) && (
                <Pager starts={{ Newest: from === undefined ? null : 0, Older: next }} />
              )}
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
