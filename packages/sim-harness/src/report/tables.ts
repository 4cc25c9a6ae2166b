// The tables that the terminal and the HTML report both show.
import { formatSize } from '@intertie/common';
import type { NetworkLoad } from '../replay/replay.ts';
import type { ForecastScores } from './forecast-scores.ts';
import { decimal, NONE, percent, whole } from './format.ts';
import type { JobStats, Summary } from './job-stats.ts';
import type { Group, RunReport } from './run-report.ts';
import type { Comparison, Participation } from './studies.ts';

export interface Table {
  title: string;
  header: string[];
  rows: string[][];
}

/** Each column's heading, and how to get its cell from a row. A number is shown as a whole one. */
type Columns<Row> = Record<string, (row: Row) => string | number | null>;

function tableOf<Row>(title: string, rows: readonly Row[], columns: Columns<Row>): Table {
  const cellsOf = (row: Row): string[] =>
    Object.values(columns)
      .map((read) => read(row))
      .map((cell) => (typeof cell === 'string' ? cell : whole(cell)));
  return { title, header: Object.keys(columns), rows: rows.map(cellsOf) };
}

function changeInWait({ waitSeconds: { mean }, alone }: Group): string {
  const meanAlone = alone.waitSeconds.mean;
  if (mean === null || meanAlone === null || meanAlone < 1) return NONE;
  const change = Math.round(100 * (mean / meanAlone - 1));
  return `${change > 0 ? '+' : ''}${change || 0}%`;
}

/** How a group of jobs waited, against how they would have with every site alone. */
const WAIT_COLUMNS: Columns<Group> = {
  jobs: ({ jobs }) => jobs,
  'mean wait (s)': ({ waitSeconds }) => waitSeconds.mean,
  alone: ({ waitSeconds, alone }) => (waitSeconds.mean === null ? null : alone.waitSeconds.mean),
  change: changeInWait,
};

function summaryTable(report: RunReport): Table {
  const cells = ({ mean, median, p99, max }: Summary, format: typeof whole): string[] =>
    [mean, median, p99, max].map((value) => format(value));
  const rows = (label: string, of: (stats: JobStats) => Summary, format = whole): string[][] => [
    [label, ...cells(of(report), format)],
    ...(report.policy === 'isolated' ? [] : [['  alone', ...cells(of(report.alone), format)]]),
  ];
  return {
    title: `${whole(report.jobs)} jobs of ${report.scenario} under ${report.policy}, seed ${report.seed}`,
    header: ['', 'mean', 'median', 'p99', 'max'],
    rows: [
      ...rows('wait (s)', ({ waitSeconds }) => waitSeconds),
      ...rows('bounded slowdown', ({ boundedSlowdown }) => boundedSlowdown, decimal),
      ...rows('turnaround (s)', ({ turnaroundSeconds }) => turnaroundSeconds),
    ],
  };
}

export function waitTable(reports: readonly RunReport[]): Table {
  return tableOf('Waits of the jobs that succeeded, in seconds', reports, {
    policy: ({ policy }) => policy,
    mean: ({ waitSeconds }) => waitSeconds.mean,
    median: ({ waitSeconds }) => waitSeconds.median,
    p99: ({ waitSeconds }) => waitSeconds.p99,
    max: ({ waitSeconds }) => waitSeconds.max,
    'by CPU time': ({ weightedWaitSeconds }) => weightedWaitSeconds,
    slowdown: ({ boundedSlowdown }) => decimal(boundedSlowdown.mean),
    turnaround: ({ turnaroundSeconds }) => turnaroundSeconds.mean,
    'deadlines met': ({ deadlinesMet }) => percent(deadlinesMet, 1),
    failed: ({ failed }) => failed,
  });
}

export function costTable(reports: readonly RunReport[]): Table {
  return tableOf('Work and traffic', reports, {
    policy: ({ policy }) => policy,
    utilisation: ({ utilisation }) => percent(utilisation, 1),
    forwarded: ({ forwarded, jobs }) => percent(forwarded / jobs),
    attempts: ({ attempts }) => attempts,
    failed: ({ failedAttempts }) => failedAttempts,
    wrong: ({ wrongResults }) => wrongResults,
    'wasted CPU-h': ({ wastedCpuHours }) => wastedCpuHours,
    files: ({ traffic }) => formatSize(traffic.fileBytes),
    messages: ({ policy, traffic }) => (policy === 'intertie' ? traffic.messages : null),
    'their size': ({ policy, traffic }) => (policy === 'intertie' ? formatSize(traffic.bytes) : null),
    'most gossip': (report) =>
      highest(report, 'peakGossipBytesPerSecond', (bytes) => `${formatSize(bytes)}/s`),
    'most links': (report) => highest(report, 'mostConnections', whole),
  });
}

function highest({ sites }: RunReport, field: keyof NetworkLoad, format: (value: number) => string): string {
  const values = sites.flatMap(({ network }) => network?.[field] ?? []);
  return values.length > 0 ? format(Math.max(...values)) : NONE;
}

export function siteTable({ policy, sites }: RunReport): Table {
  return tableOf(`By site, under ${policy}`, sites, {
    site: ({ name }) => name,
    CPUs: ({ cpus }) => cpus,
    ...WAIT_COLUMNS,
    utilisation: ({ utilisation }) => percent(utilisation),
    'CPU-h given': ({ givenCpuHours }) => givenCpuHours,
    received: ({ receivedCpuHours }) => receivedCpuHours,
    'attempts there': ({ attempts }) => attempts,
    failed: ({ failedAttempts }) => failedAttempts,
  });
}

export function widthTable({ policy, widths }: RunReport): Table {
  return tableOf(`By width, under ${policy}`, widths, { CPUs: ({ cpus }) => cpus, ...WAIT_COLUMNS });
}

function usersTable({ takingPart, notTakingPart }: RunReport): Table {
  const rows = [
    { users: 'taking part', ...takingPart },
    { users: 'the others', ...notTakingPart },
  ];
  return tableOf('By whether the user takes part', rows, { users: ({ users }) => users, ...WAIT_COLUMNS });
}

export function participationTable(participation: readonly Participation[]): Table {
  return {
    title: 'If only some users take part: mean wait in seconds, under intertie',
    header: ['users', 'their jobs', 'they wait', 'alone', 'change', 'the others wait', 'alone', 'change'],
    rows: participation.map(({ share, takingPart, notTakingPart }) => [
      percent(share),
      percent(takingPart.jobs / (takingPart.jobs + notTakingPart.jobs)),
      ...tableOf('', [takingPart, notTakingPart], WAIT_COLUMNS).rows.flatMap(([_jobs, ...waits]) => waits),
    ]),
  };
}

function forecastTable(scores: ForecastScores): Table {
  const title =
    'Estimates at submission: the 90% bound on the finish, and the chance of meeting the deadline';
  return tableOf(title, [scores], {
    'bound held': ({ boundHeld }) => percent(boundHeld, 1),
    'pinball loss (s)': ({ pinball }) => pinball,
    'of planned ends': ({ pinballOfPlans }) => pinballOfPlans,
    'of requests': ({ pinballOfRequests }) => pinballOfRequests,
    'Brier score': ({ brier }) => decimal(brier, 3),
    'of a constant': ({ brierOfConstant }) => decimal(brierOfConstant, 3),
  });
}

function survivalTable({ survival }: RunReport): Table {
  return tableOf('Attempts, by the chance of survival that they were given', survival, {
    'up to': ({ upTo }) => percent(upTo),
    attempts: ({ attempts }) => attempts,
    predicted: ({ predicted }) => percent(predicted, 1),
    observed: ({ observed }) => percent(observed, 1),
  });
}

export function runTables(report: RunReport): Table[] {
  const users = report.notTakingPart.jobs > 0 ? [usersTable(report)] : [];
  return [
    summaryTable(report),
    waitTable([report]),
    costTable([report]),
    siteTable(report),
    widthTable(report),
    ...users,
    ...(report.failedAttempts > 0 && report.survival.length > 0 ? [survivalTable(report)] : []),
    ...(report.forecasts ? [forecastTable(report.forecasts)] : []),
  ];
}

export function comparisonTables({ policies, participation }: Comparison): Table[] {
  const ours = policies.find(({ policy }) => policy === 'intertie');
  return [
    waitTable(policies),
    costTable(policies),
    ...(ours ? [siteTable(ours), widthTable(ours), participationTable(participation)] : []),
  ];
}
