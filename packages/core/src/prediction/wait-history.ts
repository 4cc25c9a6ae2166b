import type { Stored, TableWriter } from '../context/records.ts';
import { Distribution, similarity } from './distribution.ts';

const WAITS_KEPT = 96;
const RECENCY_POWER = 0.5;
/** Below this, waits and limits are all alike. */
const SHORT_MS = 600_000;
/** What the back end's own figure counts for beside a latest, identical wait, and how far off it may be. */
const GUESS = { weight: 0.02, factors: [0.3, 1, 3] };

/** How things stood for a job at its first look. */
export interface WaitFeatures {
  /** Where there was a gap for it. */
  room: 'home' | 'peer' | 'none';
  cpus: number;
  limitMs: number;
  /** The wait that the sites' own figures gave. */
  guessMs: number;
}

export interface Wait extends WaitFeatures {
  ms: number;
}

export type WaitTables = { waits: Wait[] };

/** How long jobs have really waited to start, wherever that was. No one site's queue can say that. */
export class WaitHistory {
  readonly #byRoom: Map<string, Wait[]>;

  constructor(
    private readonly records: TableWriter<WaitTables>,
    stored: Stored<WaitTables>,
  ) {
    this.#byRoom = stored.waits;
  }

  observe({ room, cpus, limitMs, guessMs }: WaitFeatures, ms: number): void {
    const waits = this.#byRoom.get(room) ?? [];
    if (waits.push({ room, cpus, limitMs, guessMs, ms }) > WAITS_KEPT) waits.shift();
    this.#byRoom.set(room, waits);
    this.records.put('waits', room, waits);
  }

  /**
   * What is left after `waitedMs` of recent waits in the same situation, weighted by how alike the jobs and the
   * queues were.
   */
  expected({ room, cpus, limitMs, guessMs }: WaitFeatures, waitedMs: number): Distribution {
    const waits = this.#byRoom.get(room) ?? [];
    const samples = waits.map((wait, at) => ({
      ms: Math.max(1, wait.ms),
      weight:
        (waits.length - at) ** -RECENCY_POWER *
        similarity(wait.cpus, cpus) *
        similarity(wait.guessMs + SHORT_MS, guessMs + SHORT_MS) *
        Math.sqrt(similarity(wait.limitMs + SHORT_MS, limitMs + SHORT_MS)),
    }));
    // The sites' figures are from now.
    for (const factor of GUESS.factors)
      samples.push({ ms: waitedMs + Math.max(1, factor * guessMs), weight: GUESS.weight });
    // A wait that has outlasted all the others may well last as long again.
    if (waitedMs > 0) samples.push({ ms: 2 * waitedMs, weight: GUESS.weight });
    return new Distribution(
      samples.flatMap(({ ms, weight }) => (ms > waitedMs ? { ms: ms - waitedMs, weight } : [])),
    );
  }
}
