import { mkdir } from 'node:fs/promises';
import { entryOf } from '@intertie/common';
import type { AttemptKey, Launch } from '@intertie/core';
import type { Attempts } from '../../attempt/attempts.ts';
import type { BackendOptions } from '../../backend/site-backend.ts';
import type { AttemptFile } from '../../spool/attempt-dir.ts';
import type { Cluster } from './cluster.ts';
import type { SbatchAnswer } from './commands.ts';
import type { SlurmSections } from './config.ts';
import { jobOptions, type Queue, queueFor } from './job-options.ts';
import { batchScript, JOB_GPUS, type JobPaths, nodeScripts } from './job-scripts.ts';
import type { RatedNodes } from './rated-nodes.ts';
import type { Signals } from './signals.ts';
import type { SlurmJob } from './slurm-job.ts';
import { maxMsOf } from './survey.ts';

/** Enough of our key to tell our jobs from those of another gateway under the same account. */
const MARK_CHARS = 8;

/** Lays out jobs' directories, and hands the jobs to Slurm one at a time. */
export class Submitter {
  /** Guests go first, since their origins wait for an answer. */
  readonly #queues = { guests: new Set<SlurmJob>(), own: new Set<SlurmJob>() };
  #busy = false;
  /** Each partition, account and QOS that takes no job just now, and why. One that is `due` is tried again. */
  readonly #fullQueues = new Map<string, { reason: string; due: boolean }>();

  constructor(
    private readonly site: BackendOptions<SlurmSections>,
    private readonly attempts: Attempts,
    private readonly cluster: Cluster,
    private readonly signals: Signals,
    private readonly rated: RatedNodes,
  ) {}

  /** The key in the name of one of this gateway's jobs. */
  keyIn(name: string): AttemptKey | undefined {
    const [, mark, key] = name.split(':');
    return mark === this.site.self.slice(-MARK_CHARS) ? (key as AttemptKey) : undefined;
  }

  add(job: SlurmJob): void {
    this.#queues[job.launch.guest ? 'guests' : 'own'].add(job);
    this.#resume();
  }

  /** Call after each of Slurm's listings. */
  retry(): void {
    if (this.#queues.own.size === 0) this.#fullQueues.clear();
    for (const queue of this.#fullQueues.values()) queue.due = true;
    this.#resume();
  }

  /** Whether it waits because Slurm takes no job of its partition, account or QOS. */
  isHeldBack({ launch, stage }: SlurmJob): boolean {
    return !launch.guest && stage === 'unsent' && this.#fullQueues.has(this.#queueNameOf(launch));
  }

  #resume(): void {
    if (this.#busy) return;
    this.#busy = true;
    void this.#drain().finally(() => {
      this.#busy = false;
    });
  }

  /** Makes the task ready to start. A guest's placeholder then starts it. */
  async prepare(job: SlurmJob): Promise<void> {
    const { launch, dir, spansNodes } = job;
    try {
      if (dir.has('go') || !job.isWaiting) return;
      const files = (launcher: string): Partial<Record<AttemptFile, string>> => ({
        ...nodeScripts(launch, this.#pathsOf(job), {
          launcher,
          spansNodes,
          usesPmi: spansNodes && this.#usesPmi(launch),
        }),
        go: '',
      });
      await job.attempt.prepare({ gpus: JOB_GPUS, spansNodes, files });
    } catch (error) {
      if (job.isWaiting) job.failAs(job.attempt.faultOutcome('setup-failed', error));
    }
  }

  async #drain(): Promise<void> {
    const { guests, own } = this.#queues;
    while (this.cluster.isAnswering) {
      const job = this.#next();
      if (!job) return;
      await this.#send(job).catch((error) => job.failAs(job.attempt.faultOutcome('setup-failed', error)));
      if (job.stage === 'unsent') continue;
      guests.delete(job);
      own.delete(job);
    }
  }

  #next(): SlurmJob | undefined {
    const [guest] = this.#queues.guests;
    if (guest) return guest;
    for (const job of this.#queues.own)
      if (job.stage !== 'unsent' || this.#fullQueues.get(this.#queueNameOf(job.launch))?.due !== false)
        return job;
    return undefined;
  }

  #queueOf({ guest, supplier }: Launch): Queue {
    return queueFor(this.site.config.slurm, guest, this.site.nameOf(supplier));
  }

  #queueNameOf(launch: Launch): string {
    const { partition, account, qos } = this.#queueOf(launch);
    return `${partition} ${account} ${qos}`;
  }

  #noteAnswer(launch: Launch, answer: SbatchAnswer): void {
    if (answer.kind === 'sent') return;
    const { reason } = answer;
    if (answer.kind === 'not-now' && !launch.guest) {
      const known = this.#fullQueues.get(this.#queueNameOf(launch));
      this.#fullQueues.set(this.#queueNameOf(launch), { reason, due: false });
      if (known?.reason === reason) return;
    }
    this.site.log.warn({ attempt: launch.key, ...this.#queueOf(launch), reason }, 'Slurm did not take a job');
  }

  async #send(job: SlurmJob): Promise<void> {
    const { launch, dir } = job;
    if (job.stage === 'unsent') job.failIfTooLong();
    if (job.stage !== 'unsent') return;
    if (launch.guest) await mkdir(dir.root, { recursive: true });
    else await this.prepare(job);
    if (job.stage !== 'unsent') return this.attempts.remove(launch.key);
    if (!this.cluster.isAnswering) return;

    const { config, self, nameOf } = this.site;
    const supplier = nameOf(launch.supplier);
    const owner = `${launch.owner}@${launch.guest ? supplier : config.name}`;
    const queue = this.#queueOf(launch);
    const options = jobOptions(launch, {
      name: `${owner}:${self.slice(-MARK_CHARS)}:${launch.key}`,
      comment: `Intertie: task ${launch.attempt.task} of job ${launch.attempt.job} of ${owner}`,
      dir: dir.root,
      queue,
      spansNodes: job.spansNodes,
      maxMs: maxMsOf(this.cluster.listings.nodes, queue.partition) || undefined,
      excluded: withSiteExclusions(
        job.keepOff(this.rated.excludedFor(launch, job.spansNodes)),
        config.slurm.options,
      ),
    });
    job.beginSending();
    const answer = await this.cluster.commands.submit(
      [...config.slurm.options, ...options],
      batchScript(launch, this.#pathsOf(job)),
    );
    this.#noteAnswer(launch, answer);
    job.sent(answer);
    // Its origin waits, so a reason why it cannot start should be seen soon.
    if (launch.guest) this.cluster.hurry();
  }

  #usesPmi({ guest, needs }: Launch): boolean {
    const { tags, slurm } = this.site.config;
    const usesMpi = needs.tags.some((name) => entryOf(tags, name)?.launcher);
    if (usesMpi && guest && !slurm.mpi_for_guests)
      throw new Error('this site runs no guest with MPI on several nodes');
    return usesMpi;
  }

  #pathsOf({ launch, dir }: SlurmJob): JobPaths {
    return { dir, signalPath: this.signals.pathOf(launch.key) };
  }
}

/** Of two --exclude options only the last counts, so ours repeats the site's. */
function withSiteExclusions(excluded: string[], options: readonly string[]): string[] {
  const own = options.findLast((option) => option.startsWith('--exclude='))?.slice('--exclude='.length);
  return own && excluded.length > 0 ? [own, ...excluded] : excluded;
}
