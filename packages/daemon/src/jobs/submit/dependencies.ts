import type { ParsedJobRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import { type Dependency, type InputRefresh, type JobSpec, jobState } from '@intertie/core';
import { LIMITS } from '@intertie/protocol';
import type { Services } from '../../http/services.ts';
import { partsOf } from '../../store/job-reader.ts';
import { callerNamed } from '../../users/caller.ts';
import { jobWithId } from '../lookup.ts';

/**
 * The jobs of `named`, with a modular job's modules in its place: `follows` has them all, and `after` those that
 * have yet to end. The core knows only open jobs, so one that has ended and should have succeeded is refused here.
 */
export async function dependenciesOf(
  { reader, engine }: Services,
  named: Dependency[],
  user: string,
): Promise<Pick<JobSpec, 'after' | 'follows'>> {
  if (named.length === 0) return {};
  const tooMany = new UserError(
    `A job can wait for at most ${LIMITS.dependencies} others, with each module counted. Name fewer.`,
  );
  if (named.length > LIMITS.dependencies) throw tooMany;
  const open: Dependency[] = [];
  const follows: Dependency[] = [];
  for (const { job, mustSucceed } of named) {
    const awaited = await jobWithId(reader, job, callerNamed(user, engine.gateway));
    for (const { record, progress } of partsOf(awaited)) {
      follows.push({ job: record.id, mustSucceed });
      if (progress.finishedAt === undefined) open.push({ job: record.id, mustSucceed });
      else if (mustSucceed && jobState(progress) !== 'succeeded') {
        throw new UserError(
          `${record.id === job ? `Job ${job}` : `Module ${record.name} of job ${job}`} has ended and did not succeed, so this one could never start. Rerun it, and wait for the new job.`,
        );
      }
    }
    if (open.length > LIMITS.dependencies) throw tooMany;
  }
  return { after: open.length > 0 ? open : undefined, follows };
}

/** For a job that comes after others. Undefined if it has no input that they could write. */
export function refreshOf({ inputNames, inputs, taskInputs }: ParsedJobRequest): InputRefresh | undefined {
  const named = inputNames ? [inputNames.patterns, inputNames.each] : [inputs, taskInputs];
  if (named.every((list) => list.length === 0)) return undefined;
  return { patterns: [], absent: [], each: [], links: [], ...inputNames, isDue: true };
}
