import { UserError } from '@intertie/api';
import { type Dependency, jobState } from '@intertie/core';
import { LIMITS } from '@intertie/protocol';
import { partsOf } from '../store/job-reader.ts';
import { callerNamed } from './access.ts';
import { jobWithId } from './lookup.ts';
import type { Services } from './services.ts';

/**
 * Those of `after` that have yet to end, with a modular job's modules in its place. The core knows only
 * open jobs, so one that has ended and should have succeeded is refused here.
 */
export async function openDependencies(
  { reader, engine }: Services,
  after: Dependency[],
  user: string,
): Promise<Dependency[] | undefined> {
  if (after.length === 0) return undefined;
  const tooMany = new UserError(
    `A job can wait for at most ${LIMITS.dependencies} others, with each module counted. Name fewer.`,
  );
  if (after.length > LIMITS.dependencies) throw tooMany;
  const open: Dependency[] = [];
  for (const { job, mustSucceed } of after) {
    const awaited = await jobWithId(reader, job, callerNamed(user, engine.gateway));
    for (const { record, progress } of partsOf(awaited)) {
      if (progress.finishedAt === undefined) open.push({ job: record.id, mustSucceed });
      else if (mustSucceed && jobState(progress) !== 'succeeded') {
        throw new UserError(
          `${record.id === job ? `Job ${job}` : `Module ${record.name} of job ${job}`} has ended and did not succeed, so this one could never start. Rerun it, and wait for the new job.`,
        );
      }
    }
    if (open.length > LIMITS.dependencies) throw tooMany;
  }
  return open.length > 0 ? open : undefined;
}
