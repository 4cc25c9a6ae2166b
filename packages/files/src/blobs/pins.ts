import { basename, dirname } from 'node:path';
import type { AttemptKey } from '@intertie/core';
import type { Blobs } from './blob-list.ts';

/** A request or other operation that ends by storing a record of the files that it used. */
interface Operation {
  isOver: boolean;
}

export type PinOwner = AttemptKey | Operation;

/**
 * Protects files from the garbage collector while no stored record refers to them yet. Pins are kept only in memory,
 * because a restart also repeats the work that made them.
 */
export class Pins {
  readonly #pathsOf = new Map<PinOwner, Set<string>>();
  readonly #ownerCounts = new Map<string, number>();
  #lists: { owner: PinOwner; dir: string; blobs: Blobs }[] = [];
  #freezes = 0;

  get isFrozen(): boolean {
    return this.#freezes > 0;
  }

  has(path: string): boolean {
    if (this.#ownerCounts.has(path)) return true;
    return this.#lists.some(({ dir, blobs }) => dir === dirname(path) && blobs.has(basename(path)));
  }

  /** Call this before looking for the file. Then either the collector sees the pin, or the caller finds the file gone. */
  add(owner: PinOwner, path: string): void {
    const paths = this.#pathsOf.get(owner) ?? new Set();
    if (paths.has(path)) return;
    this.#pathsOf.set(owner, paths.add(path));
    this.#ownerCounts.set(path, (this.#ownerCounts.get(path) ?? 0) + 1);
  }

  /** Pins all of a tree's files in the store at `dir`. One pin for each would take megabytes. */
  addAll(owner: PinOwner, dir: string, blobs: Blobs): void {
    this.#lists.push({ owner, dir, blobs });
  }

  /** The pins that `work` makes last until it has ended and `dropFinished` is called. */
  async during<Value>(work: (owner: PinOwner) => Promise<Value>): Promise<Value> {
    const operation = { isOver: false };
    try {
      return await work(operation);
    } finally {
      operation.isOver = true;
    }
  }

  /** Protects all files until the returned function is called. */
  freeze(): () => void {
    this.#freezes++;
    return () => void this.#freezes--;
  }

  /** Do not call this during a collection, whose snapshot of the store may be older than an owner's record. */
  dropFinished(isLive: (attempt: AttemptKey) => boolean): void {
    const isKept = (owner: PinOwner): boolean => (typeof owner === 'string' ? isLive(owner) : !owner.isOver);
    this.#lists = this.#lists.filter(({ owner }) => isKept(owner));
    for (const [owner, paths] of this.#pathsOf) {
      if (isKept(owner)) continue;
      this.#pathsOf.delete(owner);
      for (const path of paths) {
        const others = (this.#ownerCounts.get(path) ?? 1) - 1;
        if (others > 0) this.#ownerCounts.set(path, others);
        else this.#ownerCounts.delete(path);
      }
    }
  }
}
