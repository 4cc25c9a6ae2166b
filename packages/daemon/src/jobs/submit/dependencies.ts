import { UserError } from '@intertie/common';
import { type Dependency, type JobSpec, jobState, type Users } from '@intertie/core';
import { LIMITS } from '@intertie/protocol';
import { type JobReader, partsOf } from '../../store/job-reader.ts';
import { callerNamed } from '../../users/caller.ts';
import { findJob } from '../lookup.ts';

/** Looks up the jobs that a new job names with --after or --after-any. */
export class DependencyResolver {
  constructor(
    private readonly reader: JobReader,
    private readonly users: Users,
  ) {}

  /**
   * Replaces each modular job by its modules. `follows` lists all the jobs, and `after` those that have not ended.
   * The core knows only open jobs, so a job that had to succeed and has already failed is refused here.
   */
  async resolve(named: Dependency[], owner: string): Promise<Pick<JobSpec, 'after' | 'follows'>> {
    if (named.length === 0) return {};
    checkCount(named);
    const open: Dependency[] = [];
    const follows: Dependency[] = [];
    for (const { job, mustSucceed } of named) {
      const awaited = await findJob(this.reader, callerNamed(owner, this.users), job);
      for (const { record, progress } of partsOf(awaited)) {
        follows.push({ job: record.id, mustSucceed });
        if (progress.finishedAt === undefined) open.push({ job: record.id, mustSucceed });
        else if (mustSucceed && jobState(progress) !== 'succeeded') {
          throw new UserError(
            `${record.id === job ? `Job ${job}` : `Module ${record.name} of job ${job}`} has ended and did not succeed, so this one could never start. Rerun it, and wait for the new job.`,
          );
        }
      }
      checkCount(open);
    }
    return { after: open.length > 0 ? open : undefined, follows };
  }
}

function checkCount({ length }: Dependency[]): void {
  if (length > LIMITS.dependencies)
    throw new UserError(
      `A job can wait for at most ${LIMITS.dependencies} others, with each module counted. Name fewer.`,
    );
}
