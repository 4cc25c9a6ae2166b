import { decayFactor, HOUR_MS } from '../util/time.ts';
import { BoundedMap } from './bounded-map.ts';

/** Shorter runs measure the start-up, and not the machine. */
const MIN_RUNTIME_MS = 1_000;
const RUNS_REMEMBERED = 8;
/** Slowness decays, because a slow node gets little work and could otherwise never show that it is fast again. */
const HALF_LIFE_MS = 6 * HOUR_MS;
const MAX_ROWS = 10_000;

/** Fits log(runtime) = a term for the job + the node's slowness, so nodes are compared only on one job's tasks. */
export class NodeSpeeds {
  readonly #jobs = new BoundedMap<{ runs: number; logRuntime: number }>(MAX_ROWS);
  readonly #nodes = new BoundedMap<{ slowness: number; atMs: number }>(MAX_ROWS);

  /** The logarithm of the node's runtimes relative to the usual. Zero if nothing is known. */
  slowness(node: string, nowMs: number): number {
    const known = this.#nodes.get(node);
    return known ? known.slowness * decayFactor(nowMs - known.atMs, HALF_LIFE_MS) : 0;
  }

  observe(job: string, node: string, runtimeMs: number, nowMs: number): void {
    if (runtimeMs < MIN_RUNTIME_MS) return;
    const slowness = this.slowness(node, nowMs);
    const sample = Math.log(runtimeMs) - slowness;
    const { runs, logRuntime } = this.#jobs.get(job) ?? { runs: 0, logRuntime: sample };
    const residual = sample - logRuntime;
    this.#nodes.set(node, { slowness: slowness + residual / RUNS_REMEMBERED, atMs: nowMs });
    this.#jobs.set(job, {
      runs: runs + 1,
      logRuntime: logRuntime + residual / Math.min(runs + 1, RUNS_REMEMBERED),
    });
  }
}
