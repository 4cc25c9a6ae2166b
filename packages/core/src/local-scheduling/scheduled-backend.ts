import type { Outcome } from '@intertie/protocol';
import type { AttemptKey, Backend, BackendUpdate, Capacity, Launch } from '../backend/backend.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import type { Clock } from '../util/clock.ts';
import type { EasyScheduler } from './easy-scheduler.ts';
import type { Executor, Started } from './executor.ts';
import type { NodeSpec } from './node.ts';
import { UpdateBatcher } from './update-batcher.ts';

/** How many of the site's own tasks may wait. Backfilling looks at all of them on every change. */
const DEFAULT_WINDOW = 2_000;

/** `granted` means that the scheduler has given the task its resources. A guest then waits until it is committed. */
interface Slot {
  launch: Launch;
  state: 'recovering' | 'waiting' | 'granted' | 'starting' | 'running';
  committed: boolean;
  stopped?: boolean;
  forgotten?: boolean;
}

/** The back end for machines that have no batch system: our own scheduler in front of an executor. */
export class ScheduledBackend implements Backend {
  readonly #slots = new Map<AttemptKey, Slot>();
  readonly #updates: UpdateBatcher;
  #recovered = false;

  constructor(
    private readonly scheduler: EasyScheduler,
    private readonly executor: Executor,
    private readonly clock: Pick<Clock, 'now' | 'defer'>,
    onUpdate: (update: BackendUpdate) => void,
    private readonly window = DEFAULT_WINDOW,
  ) {
    this.#updates = new UpdateBatcher(clock, (changes) => onUpdate({ changes, capacity: this.capacity() }));
  }

  capacity(): Capacity {
    const { nodeClasses } = this.scheduler;
    if (!this.#recovered) return { nodeClasses, gaps: [], waitMs: 0, queueOpen: false, window: 0 };
    const { gaps, waitMs, queueOpen } = this.scheduler.availability(this.#nowMs);
    const { busyCpus } = this.scheduler;
    const guestGaps = this.scheduler.gapsForGuests(this.#nowMs);
    const forGuests = guestGaps && { nodeClasses, gaps: guestGaps, busyCpus };
    return { nodeClasses, gaps, busyCpus, forGuests, waitMs, queueOpen, window: this.window };
  }

  recover(live: Launch[], uncollected: AttemptKey[]): void {
    for (const launch of live) this.#slots.set(launch.key, { launch, state: 'recovering', committed: true });
    this.executor.recover(live, uncollected, {
      recovered: (started) => this.#onRecovered(started),
      started: (key) => this.#onStarted(key),
      ended: (key, outcome) => this.#onEnded(key, outcome),
      returned: (key) => this.#onReturned(key),
      nodesChanged: (nodes) => this.#onNodes(nodes),
    });
  }

  submit(launch: Launch): void {
    if (!this.#slots.has(launch.key)) this.#place(launch, true);
  }

  reserve(launch: Launch, startWithinMs: number): void {
    if (this.#slots.has(launch.key)) return;
    if (this.#recovered && this.scheduler.admits(launch, startWithinMs, this.#nowMs))
      this.#place(launch, false);
    else this.#updates.add({ kind: 'dropped', key: launch.key });
  }

  commit(key: AttemptKey): void {
    const slot = this.#slots.get(key);
    if (!slot) return;
    slot.committed = true;
    this.#startIfReady(slot);
  }

  withdraw(key: AttemptKey): void {
    const state = this.#slots.get(key)?.state;
    if (state === 'waiting' || state === 'granted') this.#release(key);
  }

  stop(key: AttemptKey): void {
    this.withdraw(key);
    const slot = this.#slots.get(key);
    if (!slot) return;
    slot.stopped = true;
    if (slot.state !== 'recovering') this.executor.kill(key);
  }

  forget(key: AttemptKey): void {
    const slot = this.#slots.get(key);
    if (slot) slot.forgotten = true;
    else this.executor.forget(key);
  }

  get #nowMs(): number {
    return this.clock.now().monotonicMs;
  }

  #place(launch: Launch, committed: boolean): void {
    this.#slots.set(launch.key, { launch, state: 'waiting', committed });
    this.scheduler.enqueue(launch, this.#nowMs);
    this.#updates.add({ kind: 'placed', key: launch.key });
    this.#schedule();
  }

  #schedule(): void {
    if (!this.#recovered) return;
    for (const key of this.scheduler.schedule(this.#nowMs)) {
      const slot = this.#slots.get(key);
      if (!slot) continue;
      slot.state = 'granted';
      this.#startIfReady(slot);
    }
  }

  #startIfReady(slot: Slot): void {
    if (slot.state !== 'granted' || !slot.committed) return;
    const { key } = slot.launch;
    const node = this.scheduler.openNodeOf(key);
    slot.state = 'starting';
    if (node === undefined) this.#release(key);
    else this.executor.start(slot.launch, node);
  }

  #onRecovered(started: Started[]): void {
    for (const { key, elapsedMs, node } of started) {
      const slot = this.#slots.get(key);
      if (!slot) continue;
      this.scheduler.occupy(slot.launch, this.#nowMs - elapsedMs, node);
      this.#onStarted(key);
      if (slot.stopped) this.executor.kill(key);
    }
    for (const [key, { state }] of this.#slots) {
      if (state === 'recovering') this.#release(key);
    }
    this.#recovered = true;
    this.#schedule();
    this.#updates.add();
  }

  #onStarted(key: AttemptKey): void {
    const slot = this.#slots.get(key);
    if (!slot || slot.state === 'running') return;
    slot.state = 'running';
    this.#updates.add({ kind: 'started', key });
  }

  #onEnded(key: AttemptKey, outcome: Outcome): void {
    const slot = this.#slots.get(key);
    if (!slot) return;
    this.#onStarted(key);
    this.#release(key, this.scheduler.rate(slot.launch, outcome, this.#nowMs));
    if (slot.forgotten) this.executor.forget(key);
  }

  #onReturned(key: AttemptKey): void {
    const state = this.#slots.get(key)?.state;
    // After a restart the task was reported as started, in case it had. So it must be reported as ended.
    if (state === 'running') this.#onEnded(key, bareOutcome('evicted', 'its machine turned it away'));
    else if (state) this.#release(key);
  }

  #onNodes(nodes: NodeSpec[]): void {
    this.scheduler.setNodes(nodes);
    for (const [key, { state }] of this.#slots) {
      if (state === 'granted' && this.scheduler.openNodeOf(key) === undefined) this.#release(key);
    }
    this.#schedule();
    this.#updates.add();
  }

  /** Frees the task's place. With no outcome the task never started, and is reported as dropped. */
  #release(key: AttemptKey, outcome?: Outcome): void {
    this.#slots.delete(key);
    this.scheduler.remove(key, this.#nowMs, outcome?.runtimeMs || undefined);
    this.#updates.add(outcome ? { kind: 'ended', key, outcome } : { kind: 'dropped', key });
    this.#schedule();
  }
}
