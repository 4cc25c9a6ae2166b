import TinyQueue from 'tinyqueue';

interface Timer {
  key: string;
  atMs: number;
  order: number;
  fire: () => void;
}

/** Named deadlines. Setting a name again replaces its deadline. */
export class Timers {
  readonly #current = new Map<string, Timer>();
  #queue = byDeadline([]);
  #issued = 0;

  set(key: string, atMs: number, fire: () => void): void {
    const timer = { key, atMs, order: this.#issued++, fire };
    this.#current.set(key, timer);
    this.#queue.push(timer);
    // Replaced timers stay in the heap, so it is rebuilt once they outnumber the others.
    if (this.#queue.length > 2 * this.#current.size + 64)
      this.#queue = byDeadline([...this.#current.values()]);
  }

  has(key: string): boolean {
    return this.#current.has(key);
  }

  clear(key: string): void {
    this.#current.delete(key);
  }

  nextAtMs(): number | undefined {
    return this.#next()?.atMs;
  }

  fireDue(nowMs: number): void {
    for (let timer = this.#next(); timer && timer.atMs <= nowMs; timer = this.#next()) {
      this.#current.delete(timer.key);
      timer.fire();
    }
  }

  #next(): Timer | undefined {
    for (let timer = this.#queue.peek(); timer; timer = this.#queue.peek()) {
      if (this.#current.get(timer.key) === timer) return timer;
      this.#queue.pop();
    }
    return undefined;
  }
}

function byDeadline(timers: Timer[]): TinyQueue<Timer> {
  return new TinyQueue(timers, (a, b) => a.atMs - b.atMs || a.order - b.order);
}
