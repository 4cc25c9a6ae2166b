import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptKey } from '@intertie/core';
import { isAttemptName } from '../spool/spool-owner.ts';

/** A directory in which a job creates a file whenever it has written a record. One listing covers any number of jobs. */
export class Notifications {
  private constructor(private readonly dir: string) {}

  static async open(spoolDir: string): Promise<Notifications> {
    const dir = join(spoolDir, 'signals');
    await mkdir(dir, { recursive: true, mode: 0o700 });
    return new Notifications(dir);
  }

  pathOf(key: AttemptKey): string {
    return join(this.dir, key);
  }

  /** Each file is removed before the job's records are read, so that no later record is missed. */
  async take(watchedJobs: ReadonlyMap<AttemptKey, unknown>): Promise<AttemptKey[]> {
    const names = (await readdir(this.dir)) as AttemptKey[];
    const keys = names.filter((name) => watchedJobs.has(name) || isAttemptName(name));
    // A file that cannot be removed is only read again, and must not hold up the others.
    await Promise.allSettled(keys.map((key) => rm(this.pathOf(key), { force: true })));
    return keys;
  }
}
