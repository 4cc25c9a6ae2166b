import type { UsageInfo, UsageQuery } from '@intertie/api';
import { sumBy } from 'es-toolkit';
import { type Cell, table } from '../terminal/print.ts';

export const DIRECTIONS = ['given', 'received', 'local'] as const;

function groupsOf({ period, by }: UsageQuery): ('period' | 'peer' | 'peerId' | 'user')[] {
  return [
    ...(period ? (['period'] as const) : []),
    ...(by?.includes('peer') ? (['peer', 'peerId'] as const) : []),
    ...(by?.includes('user') ? (['user'] as const) : []),
  ];
}

export function usageCells(rows: UsageInfo[], query: UsageQuery): Cell[][] {
  const groups = groupsOf(query);
  const figures = ({ attempts, cpuHours, gpuHours }: UsageInfo['given']): number[] =>
    [attempts, cpuHours, gpuHours].map((figure) => Number(figure.toFixed(6)));
  return [
    [...groups, ...DIRECTIONS.flatMap((name) => [`${name}Attempts`, `${name}CpuHours`, `${name}GpuHours`])],
    ...rows.map((row) => [
      ...groups.map((group) => row[group]),
      ...DIRECTIONS.flatMap((name) => figures(row[name])),
    ]),
  ];
}

function hoursText(hours: number): string {
  if (hours === 0) return '-';
  return hours < 0.01 ? '<0.01' : hours.toFixed(2);
}

export function usageLines(rows: UsageInfo[], query: UsageQuery): string[] {
  const groups = groupsOf(query).filter((group) => group !== 'peerId');
  const hasGpus = rows.some((row) => DIRECTIONS.some((name) => row[name].gpuHours > 0));
  const units = hasGpus ? (['cpu', 'gpu'] as const) : (['cpu'] as const);
  const figures = (some: UsageInfo[]): Cell[] => [
    ...units.flatMap((unit) =>
      DIRECTIONS.map((name) => hoursText(sumBy(some, (row) => row[name][`${unit}Hours`]))),
    ),
    sumBy(some, ({ given, received, local }) => given.attempts + received.attempts + local.attempts),
  ];
  const hourHeadings = units.flatMap((unit) => DIRECTIONS.map((name) => `${name} ${unit}-h`));
  const header = [...groups, ...hourHeadings, 'attempts'].map((name) => name.toUpperCase());
  const total = [...groups.map((_, at) => (at === 0 ? 'total' : '')), ...figures(rows)];
  const body = rows.map((row) => [...groups.map((group) => row[group]), ...figures([row])]);
  return table(header, rows.length > 1 ? [...body, total] : body, groups.length);
}
