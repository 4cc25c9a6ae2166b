import type { BatchJob, JobContext } from './batch-job.ts';
import { EXCLUDING_NODES } from './cooldowns.ts';
import type { SubmitAnswer } from './events.ts';
import { maxMsOf, nodesIn } from './listings.ts';
import type { Poller } from './poller.ts';
import type { RatedNodes } from './rated-nodes.ts';
import { holdMs, jobLimitMs } from './time-limits.ts';

/** Hands jobs to the batch system one at a time. */
export class Submitter {
  /** The job that is being prepared or submitted. It may have been given up meanwhile. */
  current: BatchJob | undefined;
  /** Guests go first, because their origins wait for an answer. */
  readonly #unsent = { guests: new Set<BatchJob>(), own: new Set<BatchJob>() };
  /** Each queue that takes no job just now, and why. A queue that `isDue` is tried again. */
  readonly #fullQueues = new Map<string, { reason: string; isDue: boolean }>();

  constructor(
    private readonly context: JobContext,
    private readonly poller: Poller,
    private readonly rated: RatedNodes,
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

  /** A guest is submitted as a placeholder, and is prepared only when its origin commits. */
  onPrepared(job: BatchJob): void {
    if (job.launch.guest) return;
    if (job.stage === 'unsent' && this.poller.isAnswering) this.#submit(job);
    else this.onSubmitted(job);
  }

  /** `answer` is absent if the job did not reach the batch system. */
  onSubmitted(job: BatchJob, answer?: SubmitAnswer): void {
    if (answer && answer.kind !== 'sent') this.#noteRefusal(job, answer.kind, answer.reason.text);
    // A guest's origin waits, so a reason why the guest cannot start should be seen soon.
    if (answer && job.launch.guest) this.poller.hurry();
    if (job.stage !== 'unsent') this.#remove(job);
    this.current = undefined;
    this.#beginNext();
  }

  #beginNext(): void {
    while (!this.current && this.poller.isAnswering) {
      const job = this.#next();
      if (!job) return;
      if (job.stage === 'unsent') job.failIfTooLong();
      if (job.stage !== 'unsent') {
        this.#remove(job);
        continue;
      }
      this.current = job;
      if (job.launch.guest) this.#submit(job);
      else job.prepare();
    }
  }

  #next(): BatchJob | undefined {
    const [guest] = this.#unsent.guests;
    if (guest) return guest;
    for (const job of this.#unsent.own)
      if (job.stage !== 'unsent' || this.#fullQueues.get(this.#queueNameOf(job))?.isDue !== false) return job;
    return undefined;
  }

  #remove(job: BatchJob): void {
    this.#unsent[job.launch.guest ? 'guests' : 'own'].delete(job);
  }

  #submit(job: BatchJob): void {
    const { settings, cooldowns, nowMs, emit } = this.context;
    const { key, launch, spansNodes } = job;
    const queue = settings.queueOf(launch);
    const nodes = nodesIn(this.poller.listings.nodes, queue.partition);
    const maxMs = nodes.reduce((most, node) => Math.max(most, maxMsOf(node)), 0) || Number.POSITIVE_INFINITY;
    const times = { limitMs: jobLimitMs(launch, settings.graceMs, maxMs), holdMs: holdMs(launch) };
    const excludedNodes = cooldowns.has(EXCLUDING_NODES, nowMs()) ? [] : this.rated.excludedFor(job);
    job.excludesNodes = excludedNodes.length > 0;
    job.stage = 'sending';
    emit({ kind: 'submit', key, submission: { launch, queue, spansNodes, excludedNodes, ...times } });
  }

  #noteRefusal(job: BatchJob, kind: 'not-now' | 'refused', reason: string): void {
    const { settings, emit } = this.context;
    if (kind === 'not-now' && !job.launch.guest) {
      const known = this.#fullQueues.get(this.#queueNameOf(job));
      this.#fullQueues.set(this.#queueNameOf(job), { reason, isDue: false });
      if (known?.reason === reason) return;
    }
    const fields = { attempt: job.key, ...settings.queueOf(job.launch), reason };
    emit({ kind: 'log', level: 'warn', message: `${settings.name} did not take a job`, fields });
  }

  #queueNameOf({ launch }: BatchJob): string {
    const { partition, account, qos } = this.context.settings.queueOf(launch);
    return `${partition} ${account} ${qos}`;
  }
}
