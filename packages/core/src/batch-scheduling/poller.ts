import type { Clock } from '../util/clock.ts';
import type { BatchCluster, CancelRequest } from './ports.ts';

/** While our jobs are ending or guests arriving, the next listing comes this many times sooner. */
const HURRY_FACTOR = 5;
const IDS_PER_CANCEL = 1_000;

/** Paces the listings and cancellations, so that the load on the batch system does not grow with the number of jobs. */
export class Poller {
  isRunning = false;
  #listedAtMs = 0;
  #isHurried = false;
  /** Cancels the timer of the next listing. This is undefined while a listing is under way. */
  #clearTimer: (() => void) | undefined;
  readonly #toCancel = new Map<string, CancelRequest>();
  #isCancelling = false;

  constructor(
    readonly cluster: BatchCluster,
    private readonly clock: Pick<Clock, 'now' | 'defer'>,
    private readonly pollMs: number,
    /** Called after each listing, answered or not. */
    private readonly onListed: () => void,
  ) {}

  get isAnswering(): boolean {
    return this.isRunning && this.cluster.problem === undefined;
  }

  /** Call when the first listing has been made. */
  start(): void {
    this.isRunning = true;
    this.#listedAtMs = this.clock.now().monotonicMs;
    this.#planListing();
  }

  stop(): void {
    this.isRunning = false;
    this.#clearTimer?.();
  }

  hurry(): void {
    if (this.#isHurried) return;
    this.#isHurried = true;
    if (this.isRunning && this.#clearTimer) this.#planListing();
  }

  /** Jobs that are cancelled at about the same time share one command. */
  cancel(id: string, request: CancelRequest): void {
    this.#toCancel.set(id, request);
    if (!this.#isCancelling) this.clock.defer(() => this.#cancelNext());
    this.#isCancelling = true;
  }

  #planListing(): void {
    const dueMs = this.#listedAtMs + this.pollMs / (this.#isHurried ? HURRY_FACTOR : 1);
    this.#clearTimer?.();
    // Node warns of a negative delay on stderr, in the midst of the JSON log.
    this.#clearTimer = this.cluster.setTimer(Math.max(0, dueMs - this.clock.now().monotonicMs), () => {
      this.#clearTimer = undefined;
      this.#isHurried = false;
      this.cluster.list(() => {
        if (!this.isRunning) return;
        this.start();
        this.onListed();
      });
    });
  }

  #cancelNext(): void {
    // A job that is not cancelled now is still listed later, and is cancelled then.
    if (!this.isAnswering) this.#toCancel.clear();
    const [request] = this.#toCancel.values();
    this.#isCancelling = request !== undefined;
    const ids = [...this.#toCancel.keys()]
      .filter((id) => this.#toCancel.get(id) === request)
      .slice(0, IDS_PER_CANCEL);
    for (const id of ids) this.#toCancel.delete(id);
    if (request) this.cluster.cancel(ids, request, () => this.#cancelNext());
    else this.hurry();
  }
}
