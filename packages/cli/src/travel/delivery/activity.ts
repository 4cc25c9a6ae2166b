// The times during which the user's jobs ran at home or delivered, by the file system's clock. Each wrapper notes its
// start. It cannot note its end, since it becomes the script, so the agent does that when Slurm lists no running job.
import { lstatSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '@intertie/common';
import { attempt } from 'es-toolkit';
import type { TravelState } from '../state/travel-state.ts';
import { fileSystemTimeUs } from './file-system-clock.ts';
import { busyLink } from './layout.ts';

/** Forgetting a period only makes the check stricter. */
const MAX_PERIODS = 2_000;

export interface Period {
  fromMs: number;
  /** Infinity while jobs run. */
  toMs: number;
}

const periodsFile = (state: TravelState): string => join(state.clusterDir, 'busy-periods.json');

function endedPeriods(state: TravelState): Period[] {
  return attempt(() => JSON.parse(readFileSync(periodsFile(state), 'utf8')))[1] ?? [];
}

function busySinceMs(state: TravelState): number | undefined {
  return lstatSync(busyLink(state), { throwIfNoEntry: false })?.mtimeMs;
}

export function busyPeriods(state: TravelState): Period[] {
  const fromMs = busySinceMs(state);
  return [
    ...endedPeriods(state),
    ...(fromMs === undefined ? [] : [{ fromMs, toMs: Number.POSITIVE_INFINITY }]),
  ];
}

/** The agent calls this whenever it has listed the queue. Jobs that have no wrapper count too. */
export async function noteJobsAtHome(state: TravelState, isAnyRunning: boolean): Promise<void> {
  const fromMs = busySinceMs(state);
  if (isAnyRunning && fromMs === undefined) attempt(() => symlinkSync('.', busyLink(state)));
  if (isAnyRunning || fromMs === undefined) return;
  const periods = [...endedPeriods(state), { fromMs, toMs: fileSystemTimeUs(state.clusterDir) / 1000 }];
  await replaceFile(periodsFile(state), JSON.stringify(periods.slice(-MAX_PERIODS)));
  rmSync(busyLink(state), { force: true });
}
