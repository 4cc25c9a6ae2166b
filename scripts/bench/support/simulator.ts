// Runs `intertie sim` for the benchmarks.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { RunReport } from '@intertie/sim-harness';
import { execa } from 'execa';
import { withCleanup } from '../../support/cleanup.ts';
import { INTERTIE } from '../../support/testnet.ts';
import type { Benchmark } from './figures.ts';
import { median, peakMb, sampling, timed } from './measure.ts';

const SHARED = resolve(process.env.INTERTIE_SHARED ?? '../shared');
const SAMPLE_MS = 100;
export const SEEDS = ['1', '2', '3'];

/** The time and memory are those of the whole command, with the reading of its logs and the run of every site alone. */
export interface Run<Report = RunReport> {
  took: number;
  megabytes: number;
  report: Report;
}

/** The median over the seeds of any figure of their reports. */
type MedianOf = (figure: (report: RunReport) => number | null | undefined) => number;

export function meanWait(group: Pick<RunReport, 'waitSeconds'> | undefined): number {
  return group?.waitSeconds.mean ?? Number.NaN;
}

export async function sim<Report>(...words: string[]): Promise<Run<Report>> {
  const child = execa(process.execPath, [INTERTIE, 'sim', ...words, '--json']);
  const peaksMb = [0];
  const { result, took } = await withCleanup(
    () =>
      sampling(
        timed(() => child),
        SAMPLE_MS,
        () => peaksMb.push(peakMb(child.pid as number)),
      ),
    () => child.kill(),
  );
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

export async function overSeeds(scenario: string, ...options: string[]): Promise<MedianOf> {
  const reports: RunReport[] = [];
  for (const seed of SEEDS) reports.push((await replay(scenario, '--seed', seed, ...options)).report);
  return (figure) => median(reports.map((report) => figure(report) ?? Number.NaN));
}

export function reference(name: string): string {
  return join(SHARED, 'scenarios', `${name}.toml`);
}

/** A reference scenario's text, to be changed and run from elsewhere. */
export function referenceText(name: string): string {
  const relativeTrace = /trace = "\.\.\/traces\/(.*)\.swf\.gz"/g;
  return readFileSync(reference(name), 'utf8').replace(relativeTrace, (_, log) => traceLine(log));
}

export function trace(name: string): string {
  return join(SHARED, 'traces', `${name}.swf.gz`);
}

export function traceLine(name: string): string {
  return `trace = ${JSON.stringify(trace(name))}`;
}

/** For a benchmark that replays public job logs, which the repository does not hold. */
export function withLogs(benchmark: Benchmark): Benchmark {
  if (existsSync(join(SHARED, 'traces'))) return benchmark;
  return async () => console.log('  skipped, since INTERTIE_SHARED names no logs');
}
