import { FeedError, type JobId, type JobRecord, sourceNameOf, TakenOutputs } from '@intertie/core';
import pLimit from 'p-limit';
import { type JobReader, type StoredJob, successfulAttemptOf } from '../../store/job-reader.ts';
import type { ResultFiles } from '../results/result-files.ts';

const CONCURRENT_MANIFESTS = 16;

/** Reads the outputs that a job takes with --from-job. They are the files that `fetch` would bring. */
export class JobOutputReader {
  constructor(
    private readonly reader: JobReader,
    private readonly results: ResultFiles,
  ) {}

  /** Returns the outputs of each earlier job, oldest first. The modules of a modular job count as one job. */
  async outputsFor({ takes = [], refresh, submittedAt }: JobRecord): Promise<TakenOutputs[]> {
    const byJob = new Map<JobId, TakenOutputs>();
    for (const feed of takes.filter(({ module }) => module === undefined)) {
      const runs = await Promise.all(feed.jobs.map((id) => this.#job(id)));
      const [first] = runs;
      if (!first) continue;
      const whole = first.record.partOf ?? first.record.id;
      const outputs = byJob.get(whole) ?? new TakenOutputs();
      byJob.set(whole, outputs);
      await this.#add(outputs, first, runs, refresh?.sentAt ?? submittedAt);
    }
    return [...byJob.values()];
  }

  /** Adds the newest successful result of each task of `first`. */
  async #add(outputs: TakenOutputs, first: StoredJob, runs: StoredJob[], sentAt: number): Promise<void> {
    const { id, name, partOf, submittedAt, after = [], follows = [], fromJobs = [] } = first.record;
    const title = partOf === undefined ? `job ${id}` : `module ${name} of job ${partOf}`;
    const earlier = [...[...after, ...follows].map(({ job }) => job), ...fromJobs];
    const module = { name: sourceNameOf(id), after: earlier.map(sourceNameOf) };
    const taken = new Set<number>();
    for (const run of runs.toReversed()) {
      for await (const page of this.reader.touchedTasks(run)) {
        const attempts = page.flatMap((task) => (!taken.has(task.index) && successfulAttemptOf(task)) || []);
        const listed = await pLimit(CONCURRENT_MANIFESTS).map(attempts, (each) =>
          this.results.list(run.record, each),
        );
        for (const [at, { id, site, endedAt }] of attempts.entries()) {
          const files = listed[at];
          const label = first.progress.total > 1 ? `task ${id.task} of ${title}` : title;
          if (!files) throw unavailable(`the site no longer has what ${label} wrote`);
          taken.add(id.task);
          // A copy that was sent before the task ended cannot be an edited version of its output.
          const editedAfter = endedAt < sentAt ? submittedAt : undefined;
          outputs.add([...files.outputs, ...files.logs], { label, module, editedAfter }, site);
        }
      }
    }
    if (taken.size < first.progress.total)
      throw unavailable(`only ${taken.size} of the ${first.progress.total} tasks of ${title} have succeeded`);
  }

  async #job(id: JobId): Promise<StoredJob> {
    const job = await this.reader.job(id);
    if (!job) throw unavailable(`job ${id} has been removed`);
    return job;
  }
}

function unavailable(detail: string): FeedError {
  return new FeedError({ cause: 'outputs-unavailable', detail });
}
