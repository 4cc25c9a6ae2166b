import type { StatsFs } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DiskSpace } from '@intertie/core';
import { spaceOf } from './free-space.ts';

const TIMEOUT_MS = 2_000;

export interface DiskUsage {
  sizeBytes: number;
  freeBytes: number;
  /** These are the size and the free space again, with the free space reduced if inodes would run out first. */
  usable: DiskSpace;
}

/** Measures a directory's file system, which may be a network file system that hangs. */
export class DiskUsageReader {
  #reading: Promise<DiskUsage | undefined> | undefined;

  constructor(
    readonly dir: string,
    private readonly measure: (dir: string) => Promise<StatsFs> = statfs,
  ) {}

  /** Resolves to undefined after an error or a timeout. Callers share one `statfs`, because each that hangs blocks a thread. */
  read(): Promise<DiskUsage | undefined> {
    this.#reading ??= Promise.race([this.#measureOnce(), sleep(TIMEOUT_MS, undefined, { ref: false })]);
    return this.#reading;
  }

  async #measureOnce(): Promise<DiskUsage | undefined> {
    const stats = await this.measure(this.dir).catch(() => undefined);
    this.#reading = undefined;
    if (!stats) return undefined;
    const { bsize, blocks, bavail } = stats;
    return { sizeBytes: blocks * bsize, freeBytes: bavail * bsize, usable: spaceOf(stats) };
  }
}
