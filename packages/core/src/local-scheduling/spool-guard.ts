import type { Outcome } from '@intertie/protocol';
import type { AttemptKey, Launch } from '../backend/backend.ts';
import { isSiteFailure } from '../jobs/verdict.ts';
import type { Executor, ExecutorListener } from './executor.ts';
import type { NodeSpec } from './node.ts';

const RECHECK_MS = 1_000;

/** Finds out, `afterMs` from now, whether the disk that tasks run on has room. */
export type FreeSpaceProbe = (afterMs: number, answer: (hasRoom: boolean) => void) => void;

/**
 * Closes a machine while its spool is full. Every task would fail there at once, and a whole queue
 * would use up its attempts in seconds. It tests the disk only after a failure, so it costs a healthy site nothing.
 */
export class SpoolGuard implements Executor {
  #isFull = false;
  #listener: ExecutorListener | undefined;
  #hasChanged = false;

  constructor(
    private readonly executor: Executor,
    private node: NodeSpec,
    private readonly probe: FreeSpaceProbe,
  ) {}

  get isFull(): boolean {
    return this.#isFull;
  }

  /** Reports a change to the machine, at once or as soon as somebody listens. */
  update(change: Partial<NodeSpec>): void {
    this.node = { ...this.node, ...change };
    this.#hasChanged = true;
    this.#listener?.nodesChanged([{ ...this.node, closed: this.#isFull }]);
  }

  recover(live: Launch[], uncollected: AttemptKey[], listener: ExecutorListener): void {
    this.#listener = listener;
    if (this.#hasChanged) this.update({});
    this.executor.recover(live, uncollected, {
      ...listener,
      ended: (key, outcome) => this.#onEnded(key, outcome, listener),
    });
  }

  start(launch: Launch, node: string): void {
    this.executor.start(launch, node);
  }

  kill(key: AttemptKey): void {
    this.executor.kill(key);
  }

  forget(key: AttemptKey): void {
    this.executor.forget(key);
  }

  #onEnded(key: AttemptKey, outcome: Outcome, listener: ExecutorListener): void {
    if (this.#isFull || !isSiteFailure(outcome)) {
      listener.ended(key, outcome);
      return;
    }
    // The end is reported after the probe, since it would give the task's place to the next task.
    this.probe(0, (hasRoom) => {
      if (!hasRoom && !this.#isFull) this.#close();
      listener.ended(key, outcome);
    });
  }

  #close(): void {
    const setFull = (isFull: boolean): void => {
      this.#isFull = isFull;
      this.update({});
    };
    const recheck = (): void => this.probe(RECHECK_MS, (hasRoom) => (hasRoom ? setFull(false) : recheck()));
    setFull(true);
    recheck();
  }
}
