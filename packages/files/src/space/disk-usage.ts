import type { StatsFs } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DiskSpace } from '@intertie/core';
import { spaceOf } from './free-space.ts';

const PATIENCE_MS = 2_000;

export interface DiskUsage {
  sizeBytes: number;
  freeBytes: number;
  /** With a shortage of inodes counted in. */
  usable: DiskSpace;
}

/** Measures the spool's file system, which may be a network's and may hang. */
export class DiskUsageReader {
  #reading: Promise<DiskUsage | undefined> | undefined;

  constructor(
    private readonly dir: string,
    private readonly measure: (dir: string) => Promise<StatsFs> = statfs,
  ) {}

  /** Undefined if it is gone or silent. Callers share one question, since each that hangs holds a thread. */
  read(): Promise<DiskUsage | undefined> {
    this.#reading ??= Promise.race([this.#ask(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    return this.#reading;
  }

  async #ask(): Promise<DiskUsage | undefined> {
    const stats = await this.measure(this.dir).catch(() => undefined);
    this.#reading = undefined;
    if (!stats) return undefined;
    const { bsize, blocks, bavail } = stats;
    return { sizeBytes: blocks * bsize, freeBytes: bavail * bsize, usable: spaceOf(stats) };
  }
}
