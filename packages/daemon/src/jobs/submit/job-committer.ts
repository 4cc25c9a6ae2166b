import { UserError } from '@intertie/common';
import type {
  IdempotencyKeys,
  JobId,
  JobQueries,
  JobSpec,
  KeyedRequest,
  ModularSpec,
  Submitted,
  TaskInputs,
} from '@intertie/core';
import type { Engine } from '../../engine/engine.ts';
import { RequestError } from '../../util/request-error.ts';
import type { JobChecker } from './job-checker.ts';
import type { PreparedJob } from './spec-builder.ts';

interface JobSink {
  submit(spec: JobSpec, taskInputs: TaskInputs[]): Submitted;
  submitModular(spec: ModularSpec): Submitted;
}

/** Hands a prepared job to the core and waits until it is stored. One idempotency key makes at most one job. */
export class JobCommitter {
  constructor(
    private readonly engine: Engine,
    private readonly core: JobSink,
    private readonly keys: IdempotencyKeys,
    private readonly queries: JobQueries,
    private readonly checker: JobChecker,
  ) {}

  /** Whether the request's idempotency key has already made a job. */
  isRepeat(keyed: KeyedRequest | undefined): boolean {
    return keyed !== undefined && this.keys.find(keyed) !== undefined;
  }

  /** Returns the job that an earlier copy of this request made, once that job is stored. Otherwise calls `submit`. */
  unlessRepeat(keyed: KeyedRequest | undefined, submit: () => Promise<JobId>): Promise<JobId> {
    const earlier = this.#earlierJobOf(keyed);
    return earlier === undefined ? submit() : this.engine.request(() => earlier);
  }

  async commit(job: PreparedJob | ModularSpec, keyed: KeyedRequest | undefined): Promise<JobId> {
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
    if (!('modules' in job)) return this.commit(await this.#recheck(job), keyed);
    const modules = await Promise.all(job.modules.map((module) => this.#recheck(module)));
    return this.commit({ ...job, modules }, keyed);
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
