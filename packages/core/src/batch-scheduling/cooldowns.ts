export const STARTING_GUESTS = 'starting guests';
export const EXCLUDING_NODES = 'excluding nodes';

/** The kinds of request that the batch system has lately failed or refused. Each is not tried again for `forMs`. */
export class Cooldowns {
  readonly #untilMs = new Map<string, number>();

  constructor(private readonly forMs: number) {}

  start(what: string, nowMs: number): void {
    for (const known of this.#untilMs.keys()) if (!this.has(known, nowMs)) this.#untilMs.delete(known);
    this.#untilMs.set(what, nowMs + this.forMs);
  }

  has(what: string, nowMs: number): boolean {
    return (this.#untilMs.get(what) ?? 0) > nowMs;
  }
}
