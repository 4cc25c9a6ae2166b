import { mkdir, open, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { flush, formatSize, sizeOf, UserError } from '@intertie/common';
import type { JobId } from '@intertie/core';
import { readChunkAt } from '../io/read-chunks.ts';
import type { TailChunk } from './file-source.ts';

/** The standard input of interactive jobs. It is kept until a job ends, so that another attempt can read it again. */
export class StdinStore {
  private constructor(
    private readonly dir: string,
    private readonly maxBytes: number,
    private readonly jobs: Set<JobId>,
  ) {}

  static async open(siteDir: string, maxBytes: number): Promise<StdinStore> {
    const dir = join(siteDir, 'stdin');
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const jobs = (await readdir(dir)).map((name) => Number.parseInt(name, 10));
    return new StdinStore(dir, maxBytes, new Set(jobs));
  }

  async write(job: JobId, offset: number, { data, closed }: TailChunk): Promise<void> {
    if (offset + data.length > this.maxBytes)
      throw new UserError(`It is longer than this site's limit of ${formatSize(this.maxBytes)}.`);
    this.jobs.add(job);
    const file = await open(this.#path(job), 'a', 0o600);
    try {
      const storedBytes = (await file.stat()).size - offset;
      if (storedBytes < 0) throw new UserError('The gateway has lost a part of it. Run the job again.');
      await file.writeFile(data.subarray(storedBytes));
      if (closed) await file.sync();
    } finally {
      await file.close();
    }
    if (!closed) return;
    await writeFile(`${this.#path(job)}.closed`, '');
    await flush(this.dir);
  }

  async read(job: JobId, offset: number): Promise<TailChunk> {
    // The `.closed` file is checked before the read. Otherwise the last bytes could arrive in between and be missed.
    const wasClosed = (await sizeOf(`${this.#path(job)}.closed`)) !== undefined;
    const data = await readChunkAt(this.#path(job), offset);
    return { data, closed: wasClosed && data.length === 0 };
  }

  async sweep(isOpen: (job: JobId) => boolean): Promise<void> {
    for (const job of this.jobs) {
      if (isOpen(job)) continue;
      this.jobs.delete(job);
      for (const path of [this.#path(job), `${this.#path(job)}.closed`]) await rm(path, { force: true });
    }
  }

  #path(job: JobId): string {
    return join(this.dir, String(job));
  }
}
