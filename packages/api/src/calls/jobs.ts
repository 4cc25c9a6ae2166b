import type { Page } from '../constants.ts';
import type { EstimateInfo, ModularEstimateInfo } from '../schemas/estimates.ts';
import type { JobInfo, SubmittedInfo } from '../schemas/jobs.ts';
import type { JobRequest, JobsQuery, ModularRequest, RerunRequest } from '../schemas/requests.ts';
import type { Explanation, TaskInfo } from '../schemas/tasks.ts';
import { jobPath, withQuery } from './caller.ts';
import { FileCalls } from './files.ts';

const PAGE_JOBS = 1_000;

export interface SubmitOptions {
  /** Makes the call safe to repeat: with the same key and request, it answers with the job that it first made. */
  idempotencyKey?: string;
}

/** Submitting jobs, and following them. */
export class JobCalls extends FileCalls {
  /** Throws if the job would be refused whatever its files hold. Worth asking before a long upload. */
  async check(job: JobRequest): Promise<void> {
    await this.json('POST', '/jobs/check', job);
  }

  /** Submits nothing, and needs only the sizes of the inputs to be true. */
  estimate(job: JobRequest): Promise<EstimateInfo> {
    return this.json('POST', '/jobs/estimate', job);
  }

  /** Resolves only once the job is durable. */
  submit(job: JobRequest, options?: SubmitOptions): Promise<SubmittedInfo> {
    return this.#submit('/jobs', job, options);
  }

  async checkModular(job: ModularRequest): Promise<void> {
    await this.json('POST', '/modular-jobs/check', job);
  }

  estimateModular(job: ModularRequest): Promise<ModularEstimateInfo> {
    return this.json('POST', '/modular-jobs/estimate', job);
  }

  /** Its id serves `job`, `tasks`, `cancel` and `rerun`. Outputs, logs and explanations go by its modules' ids. */
  submitModular(job: ModularRequest, options?: SubmitOptions): Promise<SubmittedInfo> {
    return this.#submit('/modular-jobs', job, options);
  }

  rerun(id: string, changes: RerunRequest = {}, options?: SubmitOptions): Promise<SubmittedInfo> {
    return this.#submit(`${jobPath(id)}/rerun`, changes, options);
  }

  /** Newest first. */
  jobPage(query: JobsQuery = {}): Promise<Page<JobInfo>> {
    return this.json('GET', withQuery('/jobs', query));
  }

  /** The newest, from as many pages as it takes. */
  async jobs(limit = 50, filter: Omit<JobsQuery, 'limit'> = {}): Promise<JobInfo[]> {
    const jobs: JobInfo[] = [];
    for (let from: number | null | undefined = filter.from; from !== null && jobs.length < limit; ) {
      const page = await this.jobPage({ ...filter, from, limit: Math.min(PAGE_JOBS, limit - jobs.length) });
      jobs.push(...page.items);
      from = page.next;
    }
    return jobs;
  }

  /** Answers once the job has ended, or after `waitMs`. */
  job(id: string, waitMs?: number): Promise<JobInfo> {
    return this.json('GET', withQuery(jobPath(id), { waitMs }));
  }

  cancel(id: string): Promise<JobInfo> {
    return this.json('POST', `${jobPath(id)}/cancel`, {});
  }

  tasks(id: string, limit?: number): AsyncGenerator<TaskInfo[]> {
    return this.pages(`${jobPath(id)}/tasks`, limit);
  }

  explain(id: string, index: number): Promise<Explanation> {
    return this.json('GET', `${jobPath(id)}/tasks/${index}`);
  }

  #submit(
    path: string,
    request: unknown,
    { idempotencyKey: key }: SubmitOptions = {},
  ): Promise<SubmittedInfo> {
    return this.json('POST', path, request, key === undefined ? undefined : { 'idempotency-key': key });
  }
}
