import type { JobInfo, PredictionInfo } from '@intertie/api';
import { uniqBy } from 'es-toolkit';
import type { VNode } from 'preact';
import { accuracyOf, errorOf } from '../charts/accuracy.ts';
import { PredictionChart } from '../charts/prediction-chart.tsx';
import { counted, duration, percent, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { Meter } from '../parts/indicators.tsx';
import { Card, Heading } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { type Polled, usePolling } from '../polling.ts';
import { href } from '../route.ts';
import { basisWords } from './decision.tsx';

const EVERY_MS = 10_000;
const MAX_ROWS = 10;

/** The predictions for one job, or else for the latest jobs. */
export function usePredictions(job?: JobInfo): Polled<PredictionInfo[]> {
  return usePolling(() => gateway.predictions(job?.id), [job?.id, job?.finishedAt], {
    everyMs: EVERY_MS,
    isFinal: () => Boolean(job?.finishedAt),
  });
}

const WORST_COLUMNS: Column<PredictionInfo>[] = [
  {
    title: 'Task',
    cell: ({ job, index }) => (
      <a href={href(['jobs', job, 'tasks', index])} class="row-link task">
        {index} of job {job}
      </a>
    ),
  },
  { title: 'Site', kind: 'name', cell: ({ site }) => site },
  { title: 'Known from', kind: 'long', cell: ({ basis }) => basisWords(basis) },
  { title: 'Predicted', kind: 'figure', cell: ({ predictedMs }) => duration(predictedMs) },
  { title: 'Actual', kind: 'figure', cell: ({ actualMs }) => duration(actualMs) },
];

interface GroupsProps {
  title: string;
  predictions: PredictionInfo[];
  groupOf(prediction: PredictionInfo): string;
}

function Groups({ title, predictions, groupOf }: GroupsProps): VNode {
  const rows = [...new Set(predictions.map(groupOf))].map((name) => {
    const members = predictions.filter((each) => groupOf(each) === name);
    return { name, tasks: members.length, ...accuracyOf(members) };
  });
  rows.sort((a, b) => b.tasks - a.tasks).splice(MAX_ROWS);
  const columns: Column<(typeof rows)[number]>[] = [
    { title, kind: 'name', cell: ({ name }) => name },
    { title: 'Tasks', kind: 'figure', cell: ({ tasks }) => whole(tasks) },
    {
      title: 'Median error',
      kind: 'figure',
      cell: ({ medianError }) => `${medianError.toFixed(medianError < 10 ? 2 : 0)}×`,
    },
    { title: 'Within 2×', cell: ({ withinTwice }) => <Meter share={withinTwice} tone="busy" /> },
  ];
  return <Table columns={columns} rows={rows} keyOf={({ name }) => name} />;
}

function Predictions({ predictions }: { predictions: PredictionInfo[] }): VNode {
  const chart = (
    <Card title="Predicted and actual runtimes">
      <PredictionChart predictions={predictions} />
    </Card>
  );
  if (predictions.length === 0) return chart;
  const byError = predictions.toSorted((a, b) => errorOf(b) - errorOf(a));
  const worst = uniqBy(byError, ({ job }) => job).slice(0, MAX_ROWS);
  return (
    <>
      <div class="split tall">
        {chart}
        <Card title="Accuracy">
          <p>
            Of {counted(predictions.length, 'task')} from the latest jobs,{' '}
            <strong>{percent(accuracyOf(predictions).withinTwice)}</strong> ran within a factor of 2 of what
            was predicted at placement.
          </p>
          <Groups title="Known from" predictions={predictions} groupOf={({ basis }) => basisWords(basis)} />
          <Groups title="Site" predictions={predictions} groupOf={({ site }) => site} />
        </Card>
      </div>
      <Card title="Furthest off in each job">
        <Table columns={WORST_COLUMNS} rows={worst} keyOf={({ job, index }) => `${job}/${index}`} />
      </Card>
    </>
  );
}

export function PredictionsView(): VNode {
  const predictions = usePredictions();
  return (
    <>
      <Heading title="Predictions" />
      <Loaded polled={predictions}>{(value) => <Predictions predictions={value} />}</Loaded>
    </>
  );
}
