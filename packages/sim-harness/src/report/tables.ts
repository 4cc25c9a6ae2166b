// The tables that the terminal and the HTML report both show.
import { formatSize } from '@intertie/common';
import type { JobStats, Summary } from './figures.ts';
import type { ForecastScores } from './forecast-scores.ts';
import { decimal, NONE, percent, whole } from './format.ts';
import type { Group, RunReport } from './run-report.ts';
import type { Participation } from './studies.ts';

export interface Table {
  title: string;
  header: string[];
  rows: string[][];
}

/** The mean wait, the mean wait alone, and the change. */
function againstAlone({ waitSeconds: { mean }, alone }: Group): string[] {
  const meanAlone = alone.waitSeconds.mean;
  if (mean === null) return [NONE, NONE, NONE];
  if (meanAlone === null || meanAlone < 1) return [whole(mean), whole(meanAlone), NONE];
  const change = Math.round(100 * (mean / meanAlone - 1));
  return [whole(mean), whole(meanAlone), `${change > 0 ? '+' : ''}${change || 0}%`];
}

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
  return {
    title: 'Waits of the jobs that succeeded, in seconds',
    header: [
      'policy',
      'mean',
      'median',
      'p99',
      'max',
      'by CPU time',
      'slowdown',
      'turnaround',
      'deadlines met',
      'failed',
    ],
    rows: reports.map(({ policy, waitSeconds: { mean, median, p99, max }, ...report }) => [
      policy,
      ...[mean, median, p99, max, report.weightedWaitSeconds].map(whole),
      decimal(report.boundedSlowdown.mean),
      whole(report.turnaroundSeconds.mean),
      percent(report.deadlinesMet, 1),
      whole(report.failed),
    ]),
  };
}

export function costTable(reports: readonly RunReport[]): Table {
  return {
    title: 'Work and traffic',
    header: [
      'policy',
      'utilisation',
      'forwarded',
      'attempts',
      'failed',
      'wrong',
      'wasted CPU-h',
      'files',
      'messages',
      'their size',
      'most gossip',
      'most links',
    ],
    rows: reports.map(({ policy, traffic, ...report }) => [
      policy,
      percent(report.utilisation, 1),
      percent(report.forwarded / report.jobs),
      ...[report.attempts, report.failedAttempts, report.wrongResults, report.wastedCpuHours].map(whole),
      formatSize(traffic.fileBytes),
      ...(policy === 'intertie' ? [whole(traffic.messages), formatSize(traffic.bytes)] : [NONE, NONE]),
      ...peakNetworkLoad(report.sites),
    ]),
  };
}

function peakNetworkLoad(sites: RunReport['sites']): string[] {
  const networkLoads = sites.flatMap(({ network }) => network ?? []);
  if (networkLoads.length === 0) return [NONE, NONE];
  return [
    `${formatSize(Math.max(...networkLoads.map((each) => each.peakGossipBytesPerSecond)))}/s`,
    whole(Math.max(...networkLoads.map((each) => each.mostConnections))),
  ];
}

export function siteTable({ policy, sites }: RunReport): Table {
  return {
    title: `By site, under ${policy}`,
    header: [
      'site',
      'CPUs',
      'jobs',
      'mean wait (s)',
      'alone',
      'change',
      'utilisation',
      'CPU-h given',
      'received',
      'attempts there',
      'failed',
    ],
    rows: sites.map((site) => [
      site.name,
      ...[site.cpus, site.jobs].map(whole),
      ...againstAlone(site),
      percent(site.utilisation),
      ...[site.givenCpuHours, site.receivedCpuHours, site.attempts, site.failedAttempts].map(whole),
    ]),
  };
}

export function widthTable({ policy, widths }: RunReport): Table {
  return {
    title: `By width, under ${policy}`,
    header: ['CPUs', 'jobs', 'mean wait (s)', 'alone', 'change'],
    rows: widths.map((width) => [width.cpus, whole(width.jobs), ...againstAlone(width)]),
  };
}

function usersTable({ takingPart, notTakingPart }: RunReport): Table {
  return {
    title: 'By whether the user takes part',
    header: ['users', 'jobs', 'mean wait (s)', 'alone', 'change'],
    rows: [
      ['taking part', whole(takingPart.jobs), ...againstAlone(takingPart)],
      ['the others', whole(notTakingPart.jobs), ...againstAlone(notTakingPart)],
    ],
  };
}

export function participationTable(participation: readonly Participation[]): Table {
  return {
    title: 'If only some users take part: mean wait in seconds, under intertie',
    header: ['users', 'their jobs', 'they wait', 'alone', 'change', 'the others wait', 'alone', 'change'],
    rows: participation.map(({ share, takingPart, notTakingPart }) => [
      percent(share),
      percent(takingPart.jobs / (takingPart.jobs + notTakingPart.jobs)),
      ...againstAlone(takingPart),
      ...againstAlone(notTakingPart),
    ]),
  };
}

function forecastTable({
  boundHeld,
  pinball,
  pinballOfPlans,
  pinballOfRequests,
  brier,
  brierOfConstant,
}: ForecastScores): Table {
  return {
    title: 'Estimates at submission: the 90% bound on the finish, and the chance of meeting the deadline',
    header: [
      'bound held',
      'pinball loss (s)',
      'of planned ends',
      'of requests',
      'Brier score',
      'of a constant',
    ],
    rows: [
      [
        percent(boundHeld, 1),
        ...[pinball, pinballOfPlans, pinballOfRequests].map(whole),
        ...[brier, brierOfConstant].map((score) => decimal(score, 3)),
      ],
    ],
  };
}

function survivalTable({ survival }: RunReport): Table {
  return {
    title: 'Attempts, by the chance of survival that they were given',
    header: ['up to', 'attempts', 'predicted', 'observed'],
    rows: survival.map(({ upTo, attempts, predicted, observed }) => [
      percent(upTo),
      whole(attempts),
      percent(predicted, 1),
      percent(observed, 1),
    ]),
  };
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

export function comparisonTables({
  policies,
  participation,
}: {
  policies: RunReport[];
  participation: Participation[];
}): Table[] {
  const ours = policies.find(({ policy }) => policy === 'intertie');
  return [
    waitTable(policies),
    costTable(policies),
    ...(ours ? [siteTable(ours), widthTable(ours), participationTable(participation)] : []),
  ];
}
