import type { StoredMap } from '../context/stored-map.ts';
import { Distribution, similarity } from './distribution.ts';

const WAITS_KEPT = 96;
const RECENCY_POWER = 0.5;
/** Added to waits and limits before they are compared, so that all short ones count as similar. */
const SHORT_WAIT_MS = 600_000;
/** The sites' estimate, times each factor, is a sample of this weight. The latest identical wait weighs one. */
const GUESS = { weight: 0.02, factors: [0.3, 1, 3] };

/** The conditions at a job's first placement. */
export interface WaitFeatures {
  /** Where there was a gap for the job. */
  room: 'home' | 'peer' | 'none';
  cpus: number;
  limitMs: number;
  /** The wait that the sites themselves estimated. */
  guessMs: number;
}

export interface Wait extends WaitFeatures {
  ms: number;
}

/** Remembers how long jobs really waited to start at any site, which no single site's queue can tell. */
export class WaitHistory {
  constructor(private readonly byRoom: StoredMap<Wait[]>) {}

  observe({ room, cpus, limitMs, guessMs }: WaitFeatures, ms: number): void {
    const waits = this.byRoom.get(room) ?? [];
    if (waits.push({ room, cpus, limitMs, guessMs, ms }) > WAITS_KEPT) waits.shift();
    this.byRoom.set(room, waits);
  }

  /** The wait that remains after `waitedMs`, from recent waits weighted by how similar their jobs and queues were. */
  expected({ room, cpus, limitMs, guessMs }: WaitFeatures, waitedMs: number): Distribution {
    const waits = this.byRoom.get(room) ?? [];
    const samples = waits.map((wait, at) => ({
      ms: Math.max(1, wait.ms),
      weight:
        (waits.length - at) ** -RECENCY_POWER *
        similarity(wait.cpus, cpus) *
        similarity(wait.guessMs + SHORT_WAIT_MS, guessMs + SHORT_WAIT_MS) *
        Math.sqrt(similarity(wait.limitMs + SHORT_WAIT_MS, limitMs + SHORT_WAIT_MS)),
    }));
    // The sites' estimates count from now, and the samples from the start of the wait.
    for (const factor of GUESS.factors)
      samples.push({ ms: waitedMs + Math.max(1, factor * guessMs), weight: GUESS.weight });
    // A wait that has outlasted all the others may well last as long again.
    if (waitedMs > 0) samples.push({ ms: 2 * waitedMs, weight: GUESS.weight });
    return new Distribution(
      samples.flatMap(({ ms, weight }) => (ms > waitedMs ? { ms: ms - waitedMs, weight } : [])),
    );
  }
}
