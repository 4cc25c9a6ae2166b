// The agent's reports on each Slurm job, which outlive its submission's directory. Each job has a file of JSON lines.

import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { TravelReport } from '@intertie/core';
import { attempt } from 'es-toolkit';
import { privateDirectory, type TravelState } from './travel-state.ts';

/** The oldest comes first, and a later report on a task takes the place of an earlier one. */
export function readReports(state: TravelState, slurmId: string): TravelReport[] {
  const lines = attempt(() => readFileSync(pathOf(state, slurmId), 'utf8'))[1]?.split('\n') ?? [];
  // An agent that is killed may leave half a line.
  const reports = lines.flatMap((line): TravelReport[] => attempt(() => [JSON.parse(line)])[1] ?? []);
  // Slurm uses an id again when its numbers wrap round.
  return reports.filter(({ submittedAt }) => submittedAt === reports.at(-1)?.submittedAt);
}

export function appendReports(state: TravelState, slurmId: string, reports: TravelReport[]): void {
  privateDirectory(directoryOf(state));
  appendFileSync(pathOf(state, slurmId), linesOf(reports));
}

export function replaceReports(state: TravelState, slurmId: string, reports: TravelReport[]): void {
  privateDirectory(directoryOf(state));
  const path = pathOf(state, slurmId);
  writeFileSync(`${path}.new`, linesOf(reports));
  renameSync(`${path}.new`, path);
}

export function removeReportsBefore(state: TravelState, time: number): void {
  const dir = directoryOf(state);
  for (const name of attempt(() => readdirSync(dir))[1] ?? [])
    if (statSync(join(dir, name)).mtimeMs < time) rmSync(join(dir, name));
}

function linesOf(reports: TravelReport[]): string {
  return reports.map((report) => `\n${JSON.stringify(report)}`).join('');
}

function directoryOf(state: TravelState): string {
  return join(state.clusterDir, 'reports');
}

function pathOf(state: TravelState, slurmId: string): string {
  return join(directoryOf(state), encodeURIComponent(slurmId));
}
