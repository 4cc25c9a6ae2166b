import type { JobInfo, ModuleInfo, SiteChoiceInfo } from '@intertie/api';
import { sumBy } from 'es-toolkit';
import { Fragment, type VNode } from 'preact';
import { PredictionChart } from '../charts/prediction-chart.tsx';
import { commandLine, counted, elapsed, moment, percent, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { Legend, ProgressBar, StateBadge, stateCounts } from '../parts/indicators.tsx';
import { Card, Facts, Heading } from '../parts/layout.tsx';
import { Loaded, Message, Notice } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { usePolling } from '../polling.ts';
import { href } from '../route.ts';
import { RuledOut } from './decision.tsx';
import { JOB_COLUMNS } from './jobs.tsx';
import { usePredictions } from './predictions.tsx';
import { TaskList } from './task-list.tsx';
import { Waits } from './wait.tsx';

const LISTED_SITES = 8;

const MODULE_COLUMNS: Column<ModuleInfo>[] = [
  { ...JOB_COLUMNS.job, title: 'Module' },
  { title: 'After', kind: 'name', cell: ({ after }) => after.join(', ') || null },
  JOB_COLUMNS.state,
  JOB_COLUMNS.progress,
  JOB_COLUMNS.ended,
  { title: 'Time left', kind: 'figure', cell: ({ prospect }) => prospect?.range ?? null },
];

const SITE_CHOICE_COLUMNS: Column<SiteChoiceInfo['candidates'][number]>[] = [
  { title: 'Site', kind: 'name', cell: ({ site }) => site },
  { title: 'Every task survives', kind: 'figure', cell: ({ survival }) => percent(survival) },
  { title: 'Weakest module', kind: 'long', cell: ({ weakest }) => weakest },
];

function TasksBySite({ sites }: Pick<JobInfo, 'sites'>): VNode | null {
  const rows = Object.entries(sites).sort(([, a], [, b]) => b - a);
  if (rows.length === 0) return null;
  const rest = rows.splice(LISTED_SITES);
  if (rest.length > 0) rows.push([counted(rest.length, 'more site'), sumBy(rest, ([, tasks]) => tasks)]);
  const maxTasks = Math.max(...rows.map(([, tasks]) => tasks));
  return (
    <div class="shares">
      <h3>Where its tasks ended</h3>
      {rows.map(([site, tasks]) => (
        <Fragment key={site}>
          <span>{site}</span>
          <span class="bar" style={{ width: percent(tasks / maxTasks) }} />
          <span class="count">{whole(tasks)}</span>
        </Fragment>
      ))}
    </div>
  );
}

function Summary({ job }: { job: JobInfo }): VNode {
  const { owner, command, submittedAt, finishedAt, prospect, sites, causes } = job;
  const deadlineChance = prospect?.deadlineChance ?? null;

  return (
    <Card title="Progress">
      <Legend entries={stateCounts(job)} />
      <ProgressBar job={job} />
      <Facts
        facts={{
          User: owner,
          Submitted: moment(submittedAt),
          Took: finishedAt && elapsed(submittedAt, finishedAt),
          'Should end in': prospect?.range,
          'Meets its deadline': deadlineChance !== null && percent(deadlineChance),
          Results: job.verified && 'compared between sites',
        }}
      />
      {command.length > 0 && <pre>{commandLine(command)}</pre>}
      <TasksBySite sites={sites} />
      {causes
        .filter(({ cause }) => cause !== 'completed' && cause !== 'cancelled')
        .map(({ cause, tasks, advice }) => (
          <Notice key={cause} tone="warn">
            <strong>
              {cause}, {counted(tasks, 'task')}.
            </strong>{' '}
            <Message text={advice} />
          </Notice>
        ))}
    </Card>
  );
}

function JobDetails({ job }: { job: JobInfo }): VNode {
  const { id, name, partOf, modules, siteChoice } = job;
  const predictions = usePredictions(job);
  const parent = partOf ? [{ label: `Job ${partOf}`, href: href(['jobs', partOf]) }] : [];
  return (
    <>
      <Heading
        title={partOf ? `Module ${name}` : `Job ${id}: ${name}`}
        breadcrumbs={[{ label: 'Jobs', href: href(['jobs']) }, ...parent]}
      >
        <StateBadge state={job.state} />
      </Heading>
      <Waits waits={job.waits ?? []} />
      <div class="split">
        <Summary job={job} />
        <Card title="Predicted and actual runtimes">
          <Loaded polled={predictions}>{(value) => <PredictionChart predictions={value} />}</Loaded>
        </Card>
      </div>
      {modules ? (
        <Card title="Modules">
          <Table columns={MODULE_COLUMNS} rows={modules} keyOf={(module) => module.id} />
        </Card>
      ) : (
        <TaskList job={job} />
      )}
      {siteChoice && (
        <Card title="Choice of site, the most reliable first">
          <Table columns={SITE_CHOICE_COLUMNS} rows={siteChoice.candidates} keyOf={({ site }) => site} />
          <RuledOut ruledOut={siteChoice.ruledOut} unlisted={siteChoice.unlisted} />
        </Card>
      )}
    </>
  );
}

export function JobView({ id }: { id: string }): VNode {
  // Even a finished job may be removed, or cease to be the viewer's to see.
  const job = usePolling(() => gateway.job(id), [id]);
  return <Loaded polled={job}>{(value) => <JobDetails job={value} />}</Loaded>;
}
