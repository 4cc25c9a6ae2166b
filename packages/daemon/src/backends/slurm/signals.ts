import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptKey } from '@intertie/core';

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
  async take(): Promise<AttemptKey[]> {
    const keys = (await readdir(this.dir)) as AttemptKey[];
    await Promise.all(keys.map((key) => rm(this.pathOf(key), { force: true })));
    return keys;
  }
}
