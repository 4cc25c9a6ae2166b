import { readdirSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { flush } from '@intertie/common';
import type { AttemptKey } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';

/** Records which worker each attempt goes to, before it is sent, so that a restart never sends it to a second one. */
export class Assignments {
  private constructor(private readonly dir: string) {}

  static async open(siteDir: string): Promise<Assignments> {
    const dir = join(siteDir, 'assignments');
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await flush(siteDir);
    return new Assignments(dir);
  }

  keys(): Set<AttemptKey> {
    return new Set(readdirSync(this.dir) as AttemptKey[]);
  }

  workerOf(key: AttemptKey): SiteId {
    return readFileSync(join(this.dir, key), 'utf8') as SiteId;
  }

  async add(key: AttemptKey, worker: SiteId): Promise<void> {
    await writeFile(join(this.dir, key), worker, { flush: true });
    await flush(this.dir);
  }

  remove(key: AttemptKey): Promise<void> {
    return rm(join(this.dir, key), { force: true });
  }
}
