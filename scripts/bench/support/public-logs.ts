// Public job logs, and the reference scenarios that replay them. The repository holds neither.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const SHARED = resolve(process.env.INTERTIE_SHARED ?? '../shared');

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

/** Skips the benchmark on a machine that lacks the logs. */
export function withLogs(benchmark: () => Promise<void>): () => Promise<void> {
  if (existsSync(join(SHARED, 'traces'))) return benchmark;
  return async () => console.log('  skipped, since INTERTIE_SHARED names no logs');
}
