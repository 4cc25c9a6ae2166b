import type { EstimateInfo, ParsedJobRequest, RerunRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { Gateway, JobId, JobSpec, KeyedRequest, Submitted } from '@intertie/core';
import { earlierJobOf } from '../../http/idempotency.ts';
import type { Services } from '../../http/services.ts';
import type { StoredJob } from '../../store/job-reader.ts';
import { describeEstimate } from '../describe/estimate.ts';
import { dependenciesOf, refreshOf } from './dependencies.ts';
import { storeInputs, withInputSizes } from './job-inputs.ts';
import { bareSpecOf, type Prepared } from './job-spec.ts';
import { prepareRerun } from './rerun.ts';

/** Turns requests into the core's jobs. A job is accepted only once all its files are durable. */
export class Submission {
  constructor(private readonly services: Services) {}

  /** All that can be judged without the files. */
  async check(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    const spec = await this.specOf(request, owner);
    const reason = this.services.engine.gateway.view.reasonToRefuse(
      { ...spec, after: undefined },
      request.taskInputs,
    );
    if (reason) throw new UserError(reason);
    return spec;
  }

  async specOf(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    const after = [
      ...request.after.map((id) => ({ job: Number(id), mustSucceed: true })),
      ...request.afterAny.map((id) => ({ job: Number(id), mustSucceed: false })),
    ];
    return {
      ...bareSpecOf(request, owner, this.services),
      ...(await dependenciesOf(this.services, after, owner)),
      refresh: after.length > 0 ? refreshOf(request) : undefined,
      directory: request.directory,
    };
  }

  async estimate(request: ParsedJobRequest, owner: string): Promise<EstimateInfo> {
    return this.estimateOf(withInputSizes(await this.check(request, owner), request));
  }

  async estimateOf({ spec, taskInputs }: Prepared): Promise<EstimateInfo> {
    const { engine } = this.services;
    const [estimate, alone] = await engine.request(({ view }) => [
      view.estimate(spec, taskInputs),
      spec.after && view.estimate({ ...spec, after: undefined }, taskInputs),
    ]);
    if (estimate) return describeEstimate(estimate, spec, engine.gateway);
    if (alone)
      throw new UserError(
        'The end of the jobs that it waits for cannot be estimated just now. See their `intertie status`, or leave out --after.',
      );
    const lack =
      spec.verify === undefined ? 'No site that could run this job is' : 'Too few sites for --verify are';
    throw new UserError(`${lack} connected just now. See \`intertie peers\`.`);
  }

  async submit(request: ParsedJobRequest, owner: string, keyed?: KeyedRequest): Promise<JobId> {
    const spec = await this.check(request, owner);
    const { intake } = this.services.storage;
    return intake.submitting(owner, async (blobStore) =>
      this.#acceptOne(await storeInputs(intake, spec, request, blobStore), keyed),
    );
  }

  async rerun(job: StoredJob, changes: RerunRequest, keyed?: KeyedRequest): Promise<JobId> {
    const { id, partOf } = job.record;
    if (partOf !== undefined) throw new UserError(`Job ${id} is a module of job ${partOf}. Rerun that one.`);
    const rest = await prepareRerun(this.services, job, changes);
    if (rest) return this.#acceptOne(rest, keyed);
    const unlessGone = job.record.atMostOnce
      ? ' Under --at-most-once a task that succeeded never runs again, even if its files are gone.'
      : '';
    throw new UserError(`No task of job ${id} has failed, so there is nothing to run again.${unlessGone}`);
  }

  /** Calls `submit` once every job that `parts` still wait for is known to be open. */
  async accept(
    parts: Prepared[],
    keyed: KeyedRequest | undefined,
    submit: (gateway: Gateway, parts: Prepared[]) => Submitted,
  ): Promise<JobId> {
    const awaited = parts.flatMap(({ spec }) => spec.after ?? []);
    const result = await this.services.engine.request((gateway): Submitted | undefined => {
      // A repeat may have overtaken this request while its files were being shelved.
      const earlier = earlierJobOf(keyed, gateway);
      if (earlier !== undefined) return { kind: 'accepted', job: earlier };
      if (!awaited.every(({ job }) => gateway.view.isOpen(job))) return undefined;
      const submitted = submit(gateway, parts);
      if (keyed && submitted.kind === 'accepted') gateway.idempotencyKeys.add(keyed, submitted.job);
      return submitted;
    });
    if (result?.kind === 'accepted') return result.job;
    if (result) throw new UserError(result.reason);
    // One has ended since we looked, and by now the store says how.
    const updated = parts.map(async ({ spec, taskInputs }) => {
      const { after } = await dependenciesOf(this.services, spec.after ?? [], spec.work.owner);
      return { spec: { ...spec, after }, taskInputs };
    });
    return this.accept(await Promise.all(updated), keyed, submit);
  }

  #acceptOne(job: Prepared, keyed?: KeyedRequest): Promise<JobId> {
    return this.accept([job], keyed, (gateway, [{ spec, taskInputs } = job]) =>
      gateway.submit(spec, taskInputs),
    );
  }
}
