import TinyQueue from 'tinyqueue';

interface Due {
  atMs: number;
  order: number;
  action: () => void;
}

/** An event loop whose time jumps to the next action. Actions that are due together run in the order of scheduling. */
export class VirtualTime {
  readonly #later = new TinyQueue<Due>([], (a, b) => a.atMs - b.atMs || a.order - b.order);
  /** Most actions are for this very instant, and need no heap. */
  #ready: (() => void)[] = [];
  #order = 0;

  constructor(public nowMs = 0) {}

  /** A `rank` puts the action before all unranked ones that are due with it, the highest first. */
  after(delayMs: number, action: () => void, rank?: number): void {
    if (delayMs <= 0) this.#ready.push(action);
    else {
      const order = rank === undefined ? this.#order++ : -1 - rank;
      this.#later.push({ atMs: this.nowMs + delayMs, order, action });
    }
  }

  step(): void {
    const next =
      this.#ready.length > 0 ? { atMs: this.nowMs, action: this.#ready.shift() } : this.#later.pop();
    if (!next) throw new Error('nothing is left to happen');
    this.nowMs = next.atMs;
    next.action?.();
  }

  /** Does all that is due up to and including `endMs`, or stops early once `isDone`. */
  runTo(endMs: number, isDone: () => boolean = () => false): void {
    for (;;) {
      while (this.#ready.length > 0) {
        const actions = this.#ready;
        this.#ready = [];
        for (const action of actions) action();
      }
      if (isDone()) return;
      if ((this.#later.peek()?.atMs ?? Number.POSITIVE_INFINITY) > endMs) break;
      this.step();
    }
    this.nowMs = Math.max(this.nowMs, endMs);
  }
}
