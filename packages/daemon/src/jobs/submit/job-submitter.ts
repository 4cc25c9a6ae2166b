import type { ParsedJobRequest, ParsedModularRequest, RerunRequest, SubmittedInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import type {
  IdempotencyKeys,
  JobId,
  JobQueries,
  JobSpec,
  KeyedRequest,
  ModularSpec,
  PreparedJob,
  Submitted,
  TaskInputs,
} from '@intertie/core';
import type { BlobStore } from '@intertie/files';
import type { Engine } from '../../engine/engine.ts';
import type { UserTrees } from '../../uploads/user-trees.ts';
import type { UserUploads } from '../../uploads/user-uploads.ts';
import type { Caller } from '../../users/caller.ts';
import { RequestError } from '../../util/request-error.ts';
import type { JobStatus } from '../job-status.ts';
import { blameModule, type JobChecker } from './job-checker.ts';
import { storeInputs } from './job-inputs.ts';
import type { RerunBuilder } from './rerun.ts';

interface JobSink {
  submit(spec: JobSpec, taskInputs: TaskInputs[]): Submitted;
  submitModular(spec: ModularSpec): Submitted;
}

/**
 * Makes new jobs: checks the request, makes the input files durable, and only then hands the job to the core. One
 * idempotency key makes at most one job.
 */
export class JobSubmitter {
  constructor(
    private readonly engine: Engine,
    private readonly core: JobSink,
    private readonly keys: IdempotencyKeys,
    private readonly queries: JobQueries,
    private readonly checker: JobChecker,
    private readonly uploads: UserUploads,
    private readonly trees: UserTrees,
    private readonly reruns: RerunBuilder,
    private readonly status: JobStatus,
  ) {}

  submit(caller: Caller, request: ParsedJobRequest, keyed?: KeyedRequest): Promise<SubmittedInfo> {
    return this.#submitOnce(caller, keyed, async () => {
      const spec = await this.checker.check(request, caller.user);
      return this.#withPinnedFiles(caller.user, [spec], async (blobStore) =>
        this.#commit(await storeInputs(this.uploads, spec, request, blobStore), keyed),
      );
    });
  }

  submitModular(caller: Caller, request: ParsedModularRequest, keyed?: KeyedRequest): Promise<SubmittedInfo> {
    return this.#submitOnce(caller, keyed, async () => {
      const checked = await this.checker.checkModular(request, caller.user);
      const specs = checked.modules.map(({ spec }) => spec);
      return this.#withPinnedFiles(caller.user, specs, async (blobStore) => {
        const modules: PreparedJob[] = [];
        for (const { spec, request } of checked.modules)
          modules.push(
            await storeInputs(this.uploads, spec, request, blobStore).catch(blameModule(spec.name)),
          );
        return this.#commit({ ...checked.header, modules }, keyed);
      });
    });
  }

  rerun(caller: Caller, id: string, changes: RerunRequest, keyed?: KeyedRequest): Promise<SubmittedInfo> {
    return this.#submitOnce(caller, keyed, async () =>
      this.#commit(await this.reruns.build(caller, id, changes), keyed),
    );
  }

  /** Whether the request's idempotency key has already made a job. */
  isRepeat(keyed: KeyedRequest | undefined): boolean {
    return keyed !== undefined && this.keys.find(keyed) !== undefined;
  }

  /** A repeated request is not checked again, because a check that passed the first time might fail now. */
  async #submitOnce(
    caller: Caller,
    keyed: KeyedRequest | undefined,
    submit: () => Promise<JobId>,
  ): Promise<SubmittedInfo> {
    const earlier = this.#earlierJobOf(keyed);
    // The earlier job may not be stored yet, and a request to the engine waits for that.
    const job = await (earlier === undefined ? submit() : this.engine.request(() => earlier));
    return this.status.describeSubmitted(caller, job);
  }

  #withPinnedFiles(
    user: string,
    specs: JobSpec[],
    submit: (blobStore: BlobStore) => Promise<JobId>,
  ): Promise<JobId> {
    return this.trees.withPinned(user, specs, () => this.uploads.withPinnedInputs(user, submit));
  }

  async #commit(job: PreparedJob | ModularSpec, keyed: KeyedRequest | undefined): Promise<JobId> {
    const awaited = ('modules' in job ? job.modules : [job]).flatMap(({ spec }) => spec.after ?? []);
    const result = await this.engine.request((): Submitted | undefined => {
      // A repeat of this request may have overtaken it while its files were being stored.
      const earlier = this.#earlierJobOf(keyed);
      if (earlier !== undefined) return { kind: 'accepted', job: earlier };
      if (!awaited.every(({ job }) => this.queries.isOpen(job))) return undefined;
      const submitted =
        'modules' in job ? this.core.submitModular(job) : this.core.submit(job.spec, job.taskInputs);
      if (keyed && submitted.kind === 'accepted') this.keys.add(keyed, submitted.job);
      return submitted;
    });
    if (result?.kind === 'accepted') return result.job;
    if (result) throw new UserError(result.reason);
    // An awaited job has ended since the check. By now the store says how it ended, so check again.
    if (!('modules' in job)) return this.#commit(await this.#recheck(job), keyed);
    const modules = await Promise.all(job.modules.map((module) => this.#recheck(module)));
    return this.#commit({ ...job, modules }, keyed);
  }

  async #recheck({ spec, taskInputs }: PreparedJob): Promise<PreparedJob> {
    const { after } = await this.checker.resolveDependencies(spec.after ?? [], spec.work.owner);
    return { spec: { ...spec, after }, taskInputs };
  }

  #earlierJobOf(keyed: KeyedRequest | undefined): JobId | undefined {
    const earlier = keyed && this.keys.find(keyed);
    if (!earlier || earlier.fingerprint === keyed.fingerprint) return earlier?.job;
    throw new RequestError(
      'idempotency-key-reused',
      `This Idempotency-Key made job ${earlier.job} from a different request. Use a new key for each job.`,
    );
  }
}
