import { union } from 'es-toolkit';
import { canExecute } from '../resources/match.ts';
import type { BatchJob } from './batch-job.ts';
import { type Cooldowns, EXCLUDING_NODES } from './cooldowns.ts';
import { maxMsOf, nodesIn } from './listings.ts';
import type { Poller } from './poller.ts';
import type { BatchLog } from './ports.ts';
import type { RatedNodes } from './rated-nodes.ts';
import type { BatchSettings } from './settings.ts';
import { holdMs, paddedLimitMs } from './time-limits.ts';

/** Hands jobs to the batch system one at a time. */
export class Submitter {
  #isBusy = false;
  /** Guests go first, because their origins wait for an answer. */
  readonly #unsent = { guests: new Set<BatchJob>(), own: new Set<BatchJob>() };
  /** Each queue that takes no job just now, and why. A queue that `isDue` is tried again. */
  readonly #fullQueues = new Map<string, { reason: string; isDue: boolean }>();

  constructor(
    private readonly settings: BatchSettings,
    private readonly poller: Poller,
    private readonly rated: RatedNodes,
    private readonly cooldowns: Cooldowns,
    private readonly log: BatchLog,
  ) {}

  add(job: BatchJob): void {
    this.#unsent[job.launch.guest ? 'guests' : 'own'].add(job);
    this.#beginNext();
  }

  /** Whether the job waits because its queue takes no job. */
  isHeldBack(job: BatchJob): boolean {
    return !job.launch.guest && job.stage === 'unsent' && this.#fullQueues.has(this.#queueNameOf(job));
  }

  onListed(): void {
    if (this.#unsent.own.size === 0) this.#fullQueues.clear();
    for (const queue of this.#fullQueues.values()) queue.isDue = true;
    this.#beginNext();
  }

  #beginNext(): void {
    while (!this.#isBusy && this.poller.isAnswering) {
      const job = this.#next();
      if (!job) return;
      if (job.stage === 'unsent') job.failIfTooLong();
      if (job.stage === 'unsent') this.#prepare(job);
      else this.#unsent[job.launch.guest ? 'guests' : 'own'].delete(job);
    }
  }

  /** The result may be a job that has been sent or given up since it was added. */
  #next(): BatchJob | undefined {
    const [guest] = this.#unsent.guests;
    if (guest) return guest;
    for (const job of this.#unsent.own)
      if (job.stage !== 'unsent' || this.#fullQueues.get(this.#queueNameOf(job))?.isDue !== false) return job;
    return undefined;
  }

  #prepare(job: BatchJob): void {
    const finish = (): void => {
      this.#isBusy = false;
      this.#beginNext();
    };
    const onPrepared = (error: unknown): void => {
      job.onPrepared(error);
      if (job.stage === 'unsent' && this.poller.isAnswering) this.#submit(job, finish);
      else finish();
    };
    this.#isBusy = true;
    // A guest is submitted as a placeholder, and gets its files only when its origin commits.
    if (job.launch.guest) job.handle.createDir(onPrepared);
    else job.handle.prepare(job.spansNodes, onPrepared);
  }

  #submit(job: BatchJob, done: () => void): void {
    const { launch, spansNodes } = job;
    const queue = this.settings.queueOf(launch);
    const nodes = nodesIn(this.poller.cluster.listings.nodes, [queue]);
    const maxMs = nodes.reduce((most, node) => Math.max(most, maxMsOf(node)), 0) || Infinity;
    const heldMs = holdMs(launch, job.handle.unbuiltTrees());
    const jobLimitMs = paddedLimitMs(launch, heldMs, this.settings.graceMs, maxMs);
    const avoided = this.cooldowns.has(EXCLUDING_NODES) ? [] : this.rated.excludedFor(job);
    job.excludesNodes = avoided.length > 0;
    const kind = { ...launch.needs, platform: undefined };
    const unfit = nodes.flatMap((node) => (canExecute(node, kind) ? [] : node.name));
    const excludedNodes = union(unfit, avoided);
    job.stage = 'sending';
    job.handle.submit({ queue, spansNodes, excludedNodes, jobLimitMs, holdMs: heldMs }, (answer) => {
      if ('reason' in answer) this.#noteRefusal(job, answer.kind, answer.reason.text);
      job.onSubmitted(answer);
      // A guest's origin waits, so a reason why the guest cannot start should be seen soon.
      if (launch.guest) this.poller.hurry();
      done();
    });
  }

  #noteRefusal(job: BatchJob, kind: 'not-now' | 'refused', reason: string): void {
    if (kind === 'not-now' && !job.launch.guest) {
      const known = this.#fullQueues.get(this.#queueNameOf(job));
      this.#fullQueues.set(this.#queueNameOf(job), { reason, isDue: false });
      if (known?.reason === reason) return;
    }
    const { name, queueOf } = this.settings;
    this.log.warn({ attempt: job.key, ...queueOf(job.launch), reason }, `${name} did not take a job`);
  }

  #queueNameOf({ launch }: BatchJob): string {
    return JSON.stringify(this.settings.queueOf(launch));
  }
}
