// Runs `intertie sim` for the benchmarks.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunReport } from '@intertie/sim-harness';
import { execa } from 'execa';
import { withCleanup } from '../../support/cleanup.ts';
import { INTERTIE } from '../../support/testnet.ts';
import { median, peakMb, sampling, timed } from './measure.ts';
import { type Bounds, type Figure, record } from './record.ts';

const SAMPLE_MS = 100;
export const SEEDS = ['1', '2', '3'];

/** The time and memory are those of the whole command, with the reading of its logs and the run of every site alone. */
export interface Run<Report = RunReport> {
  took: number;
  megabytes: number;
  report: Report;
}

/** Takes the median of any figure over one scenario's runs with each seed. */
interface Medians {
  of(figure: (report: RunReport) => Figure): number;
  record(label: string, figure: (report: RunReport) => Figure, bounds?: Bounds): void;
}

export function meanWait(group: Pick<RunReport, 'waitSeconds'> | undefined): number {
  return group?.waitSeconds.mean ?? Number.NaN;
}

export async function sim<Report>(...words: string[]): Promise<Run<Report>> {
  // If this process is interrupted, execa ends the child.
  const child = execa(process.execPath, [INTERTIE, 'sim', ...words, '--json']);
  const [run, peaksMb] = [timed(() => child), [0]];
  const { result, took } = await sampling(run, SAMPLE_MS, () => peaksMb.push(peakMb(child.pid as number)));
  return { took, megabytes: Math.max(...peaksMb), report: JSON.parse(result.stdout) };
}

export function replay(scenario: string, ...options: string[]): Promise<Run> {
  return sim('run', scenario, ...options);
}

export function withScenario<T>(toml: string, use: (path: string, dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-'));
  writeFileSync(join(dir, 'scenario.toml'), toml);
  return withCleanup(
    () => use(join(dir, 'scenario.toml'), dir),
    () => rmSync(dir, { recursive: true }),
  );
}

export function replayText(toml: string, ...options: string[]): Promise<Run> {
  return withScenario(toml, (path) => replay(path, ...options));
}

export async function overSeeds(scenario: string, ...options: string[]): Promise<Medians> {
  const reports: RunReport[] = [];
  for (const seed of SEEDS) reports.push((await replay(scenario, '--seed', seed, ...options)).report);
  const of: Medians['of'] = (figure) => median(reports.map((report) => figure(report) ?? Number.NaN));
  return { of, record: (label, figure, bounds) => record(label, of(figure), bounds) };
}
