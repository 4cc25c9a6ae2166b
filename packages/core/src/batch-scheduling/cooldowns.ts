export const STARTING_GUESTS = 'starting guests';
export const EXCLUDING_NODES = 'excluding nodes';

/** The kinds of request that the batch system has lately failed or refused. Each is not tried again for `forMs`. */
export class Cooldowns {
  readonly #untilMs = new Map<string, number>();

  constructor(
    private readonly forMs: number,
    private readonly nowMs: () => number,
  ) {}

  start(what: string): void {
    for (const known of this.#untilMs.keys()) if (!this.has(known)) this.#untilMs.delete(known);
    this.#untilMs.set(what, this.nowMs() + this.forMs);
  }

  has(what: string): boolean {
    return (this.#untilMs.get(what) ?? 0) > this.nowMs();
  }
}
