import type { AttemptKey } from '@intertie/core';

/** Work that ends by storing a record that names the files that it used. */
interface Errand {
  isOver: boolean;
}

export type PinOwner = AttemptKey | Errand;

/**
 * Files that are needed though no stored record says so yet. A restart drops them all, since it also
 * repeats the work that held them.
 */
export class Pins {
  readonly #pathsOf = new Map<PinOwner, Set<string>>();
  readonly #holdersAt = new Map<string, number>();
  #freezes = 0;

  get isFrozen(): boolean {
    return this.#freezes > 0;
  }

  has(path: string): boolean {
    return this.#holdersAt.has(path);
  }

  /** Call this before looking for the file. A sweep checks and removes in one turn, so one of the two sees the other. */
  add(holder: PinOwner, path: string): void {
    const paths = this.#pathsOf.get(holder) ?? new Set();
    if (paths.has(path)) return;
    this.#pathsOf.set(holder, paths.add(path));
    this.#holdersAt.set(path, (this.#holdersAt.get(path) ?? 0) + 1);
  }

  async during<Value>(work: (holder: PinOwner) => Promise<Value>): Promise<Value> {
    const errand = { isOver: false };
    try {
      return await work(errand);
    } finally {
      errand.isOver = true;
    }
  }

  /** No file is removed until the function that this returns is called. */
  freeze(): () => void {
    this.#freezes++;
    return () => void this.#freezes--;
  }

  /** Never during a sweep, whose snapshot may be older than the holder's record. */
  dropFinished(isLive: (attempt: AttemptKey) => boolean): void {
    for (const [holder, paths] of this.#pathsOf) {
      if (typeof holder === 'string' ? isLive(holder) : !holder.isOver) continue;
      this.#pathsOf.delete(holder);
      for (const path of paths) {
        const others = (this.#holdersAt.get(path) ?? 1) - 1;
        if (others > 0) this.#holdersAt.set(path, others);
        else this.#holdersAt.delete(path);
      }
    }
  }
}
