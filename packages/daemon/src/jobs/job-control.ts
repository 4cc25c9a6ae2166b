import type { JobInfo, stdinRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { JobId, JobQueries } from '@intertie/core';
import type { StdinStore } from '@intertie/files';
import type * as z from 'zod';
import type { Engine } from '../engine/engine.ts';
import { type JobReader, openIdsOf } from '../store/job-reader.ts';
import type { Caller } from '../users/caller.ts';
import type { JobStatus } from './job-status.ts';
import { findJob, findPlainJob } from './lookup.ts';

export class JobControl {
  constructor(
    private readonly engine: Engine,
    private readonly reader: JobReader,
    private readonly core: { cancel(id: JobId): void },
    private readonly queries: JobQueries,
    private readonly status: JobStatus,
    private readonly stdin: StdinStore,
  ) {}

  async cancel(caller: Caller, id: string): Promise<JobInfo> {
    const job = await findJob(this.reader, caller, id);
    await this.engine.request(() => {
      for (const part of openIdsOf(job)) this.core.cancel(part);
    });
    return this.status.describe(caller, id);
  }

  async writeStdin(caller: Caller, id: string, request: z.output<typeof stdinRequest>): Promise<void> {
    const { offset, base64, close } = request;
    const { record } = await findPlainJob(this.reader, caller, id);
    if (!record.work.interactive)
      throw new UserError(`Job ${record.id} is not interactive, so it reads no stdin.`);
    if (this.queries.isOpen(record.id))
      await this.stdin.write(record.id, offset, { data: Buffer.from(base64, 'base64'), closed: close });
  }
}
