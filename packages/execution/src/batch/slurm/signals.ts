import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptKey } from '@intertie/core';
import { isAttemptName } from '../../spool/spool-owner.ts';

/** A directory in which jobs leave word that they have news. One listing of it covers any number of jobs. */
export class Signals {
  private constructor(private readonly dir: string) {}

  static async open(spoolDir: string): Promise<Signals> {
    const dir = join(spoolDir, 'signals');
    await mkdir(dir, { recursive: true, mode: 0o700 });
    return new Signals(dir);
  }

  pathOf(key: AttemptKey): string {
    return join(this.dir, key);
  }

  /** Each is removed before its news is read, so that none is missed. */
  async take(isAwaited: (key: AttemptKey) => boolean): Promise<AttemptKey[]> {
    const names = (await readdir(this.dir)) as AttemptKey[];
    const keys = names.filter((name) => isAwaited(name) || isAttemptName(name));
    // One that cannot be removed is only read again, and must not cost the others their news.
    await Promise.allSettled(keys.map((key) => rm(this.pathOf(key), { force: true })));
    return keys;
  }
}
