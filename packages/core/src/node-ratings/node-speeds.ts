import { decayFactor, HOUR_MS } from '../util/time.ts';
import { BoundedMap } from './bounded-map.ts';

/** Shorter runs measure the start-up, and not the machine. */
const MIN_RUNTIME_MS = 1_000;
const MEMORY_RUNS = 8;
/** Slowness decays, because a slow node gets little work and could otherwise never show that it is fast again. */
const HALF_LIFE_MS = 6 * HOUR_MS;
const MAX_ROWS = 10_000;

/** Fits log(runtime) = the job's length + the node's slowness, so nodes are compared only on tasks of one job. */
export class NodeSpeeds {
  readonly #jobs = new BoundedMap<{ runs: number; length: number }>(MAX_ROWS);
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
    const { runs, length } = this.#jobs.get(job) ?? { runs: 0, length: sample };
    const surprise = sample - length;
    this.#nodes.set(node, { slowness: slowness + surprise / MEMORY_RUNS, atMs: nowMs });
    this.#jobs.set(job, { runs: runs + 1, length: length + surprise / Math.min(runs + 1, MEMORY_RUNS) });
  }
}
