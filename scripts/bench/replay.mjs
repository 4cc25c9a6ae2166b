// Runs `intertie sim` for the benchmarks.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { INTERTIE } from '../testnet.mjs';
import { peakMb, seconds } from './measure.mjs';

const SHARED = resolve(process.env.INTERTIE_SHARED ?? '../shared');
const SAMPLE_MS = 100;
const SEEDS = ['1', '2', '3'];

export async function sim(...words) {
  const child = spawn(process.execPath, [INTERTIE, 'sim', ...words, '--json'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let [printed, megabytes] = ['', 0];
  child.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  const sampler = setInterval(() => {
    megabytes = Math.max(megabytes, peakMb(child.pid));
  }, SAMPLE_MS);
  const took = await seconds(() => new Promise((done) => child.on('close', done)));
  clearInterval(sampler);
  if (child.exitCode !== 0) throw new Error(`intertie sim ${words.join(' ')} failed`);
  return { took, megabytes, report: JSON.parse(printed) };
}

/** The whole command, with the reading of its logs and the run of every site alone. */
export async function replay(scenario, ...options) {
  const { took, megabytes, report } = await sim('run', scenario, ...options);
  const text = `${report.jobs} jobs at ${report.sites.length} sites in ${took.toFixed(0)} s and ${megabytes} MB`;
  return { took, megabytes, report, text };
}

export async function withFile(toml, use) {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-'));
  writeFileSync(join(dir, 'scenario.toml'), toml);
  return use(join(dir, 'scenario.toml'), dir).finally(() => rmSync(dir, { recursive: true }));
}

export function replayText(toml, ...options) {
  return withFile(toml, (path) => replay(path, ...options));
}

/** Runs each seed, and returns a way to ask for the median of any figure of their reports. */
export async function overSeeds(scenario, ...options) {
  const reports = [];
  for (const seed of SEEDS) reports.push((await replay(scenario, '--seed', seed, ...options)).report);
  return (figure) => reports.map(figure).sort((a, b) => a - b)[SEEDS.length >> 1];
}

export function reference(name) {
  return join(SHARED, 'scenarios', `${name}.toml`);
}

/** A reference scenario's text, to be changed and run from elsewhere. */
export function referenceText(name) {
  return readFileSync(reference(name), 'utf8').replace(/trace = "\.\.\/traces\/(.*)\.swf\.gz"/g, (_, log) =>
    traceLine(log),
  );
}

export function trace(name) {
  return join(SHARED, 'traces', `${name}.swf.gz`);
}

export function traceLine(name) {
  return `trace = ${JSON.stringify(trace(name))}`;
}

export function withLogs(benchmark) {
  return () =>
    existsSync(join(SHARED, 'traces'))
      ? benchmark()
      : { figures: 'skipped, since INTERTIE_SHARED names no logs' };
}
