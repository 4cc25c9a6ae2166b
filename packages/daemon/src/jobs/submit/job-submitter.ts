import type { ParsedJobRequest, ParsedModularRequest, RerunRequest, SubmittedInfo } from '@intertie/api';
import type { JobId, KeyedRequest } from '@intertie/core';
import type { UserUploads } from '../../uploads/user-uploads.ts';
import type { Caller } from '../../users/caller.ts';
import type { JobStatus } from '../job-status.ts';
import { blameModule, type JobChecker } from './job-checker.ts';
import type { JobCommitter } from './job-committer.ts';
import { storeInputs } from './job-inputs.ts';
import type { RerunBuilder } from './rerun.ts';
import type { PreparedJob } from './spec-builder.ts';

/** Makes new jobs: checks the request, makes the input files durable, and only then commits the job. */
export class JobSubmitter {
  constructor(
    private readonly checker: JobChecker,
    private readonly uploads: UserUploads,
    private readonly reruns: RerunBuilder,
    private readonly committer: JobCommitter,
    private readonly status: JobStatus,
  ) {}

  submit(caller: Caller, request: ParsedJobRequest, keyed?: KeyedRequest): Promise<SubmittedInfo> {
    return this.#once(caller, keyed, async () => {
      const spec = await this.checker.check(request, caller.user);
      return this.uploads.withPinnedInputs(caller.user, async (blobStore) =>
        this.committer.commit(await storeInputs(this.uploads, spec, request, blobStore), keyed),
      );
    });
  }

  submitModular(caller: Caller, request: ParsedModularRequest, keyed?: KeyedRequest): Promise<SubmittedInfo> {
    return this.#once(caller, keyed, async () => {
      const checked = await this.checker.checkModular(request, caller.user);
      return this.uploads.withPinnedInputs(caller.user, async (blobStore) => {
        const modules: PreparedJob[] = [];
        for (const { spec, request } of checked.modules)
          modules.push(
            await storeInputs(this.uploads, spec, request, blobStore).catch(blameModule(spec.name)),
          );
        return this.committer.commit({ ...checked.header, modules }, keyed);
      });
    });
  }

  rerun(caller: Caller, id: string, changes: RerunRequest, keyed?: KeyedRequest): Promise<SubmittedInfo> {
    return this.#once(caller, keyed, async () =>
      this.committer.commit(await this.reruns.build(caller, id, changes), keyed),
    );
  }

  /** A repeated request is not checked again, because a check that passed the first time might fail now. */
  async #once(
    caller: Caller,
    keyed: KeyedRequest | undefined,
    submit: () => Promise<JobId>,
  ): Promise<SubmittedInfo> {
    return this.status.describeSubmitted(caller, await this.committer.unlessRepeat(keyed, submit));
  }
}
