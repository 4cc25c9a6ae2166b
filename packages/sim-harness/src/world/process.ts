import type { VirtualTime } from './virtual-time.ts';

/** A gateway's process. Its timers never fire once it is no longer alive, and are held back while it is paused. */
export class Process {
  isAlive = true;
  #backlog: (() => void)[] | undefined;

  constructor(private readonly time: VirtualTime) {}

  get nowMs(): number {
    return this.time.nowMs;
  }

  after(delayMs: number, action: () => void): void {
    this.time.after(delayMs, () => this.#run(action));
  }

  pause(forMs: number): void {
    if (this.#backlog) return;
    const backlog: (() => void)[] = [];
    this.#backlog = backlog;
    this.time.after(forMs, () => {
      this.#backlog = undefined;
      for (const action of backlog) this.#run(action);
    });
  }

  #run(action: () => void): void {
    if (!this.isAlive) return;
    if (this.#backlog) this.#backlog.push(action);
    else action();
  }
}
