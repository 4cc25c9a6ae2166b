import { type AttemptKey, bareOutcome, type Executor } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { Machine } from '../world/machine.ts';

/** What a machine keeps on disk of its tasks. As in the daemon, only that of an at-most-once task is synced. */
export class Spool {
  /** Guests whose outputs a power cut has damaged. Their origins find that out when they fetch them. */
  readonly damaged = new Set<AttemptKey>();
  readonly #synced = new Set<AttemptKey>();
  readonly executor: Executor;

  constructor(private readonly machine: Machine) {
    this.executor = {
      recover: (...values) => machine.recover(...values),
      start: (launch) => {
        if (launch.atMostOnce) this.#synced.add(launch.key);
        machine.start(launch);
      },
      kill: (key) => machine.kill(key),
      forget: (key) => machine.forget(key),
    };
  }

  /**
   * Ends every task, and loses each unsynced record unless it `wasWrittenBack`. The daemon counts what is left as
   * vanished, since an exit code can outlast the outputs. With `trustsExitCodes` it does not, which is a bug.
   */
  cutPower(wasWrittenBack: () => boolean, trustsExitCodes = false): void {
    const left = new Map<AttemptKey, Outcome>();
    for (const [key, outcome] of this.machine.records()) {
      const isSynced = this.#synced.has(key);
      if (!isSynced) this.damaged.add(key);
      if (isSynced || wasWrittenBack())
        left.set(key, trustsExitCodes ? { ...outcome, detail: 'cut short' } : bareOutcome('vanished'));
    }
    this.machine.reboot(left);
  }
}
