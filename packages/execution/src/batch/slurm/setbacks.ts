/** The kinds of request that Slurm has lately failed or refused. Each is left alone for `forMs`. */
export class Setbacks {
  readonly #untilMs = new Map<string, number>();

  constructor(
    private readonly nowMs: () => number,
    private readonly forMs: number,
  ) {}

  note(what: string): void {
    for (const known of this.#untilMs.keys()) if (!this.has(known)) this.#untilMs.delete(known);
    this.#untilMs.set(what, this.nowMs() + this.forMs);
  }

  has(what: string): boolean {
    return (this.#untilMs.get(what) ?? 0) > this.nowMs();
  }
}

export const STARTING_GUESTS = 'starting guests';
export const EXCLUDING_NODES = 'excluding nodes';
