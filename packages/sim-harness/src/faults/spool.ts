import { type AttemptKey, bareOutcome, type Executor, type ExecutorListener } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { Machine } from '../world/machine.ts';
import type { Process } from '../world/process.ts';

/** A machine's records of its tasks on disk. As in the daemon, only an at-most-once task's record is synced. */
export class Spool {
  /** Guests whose outputs a power cut has damaged. Their origins find that out when they fetch them. */
  readonly damaged = new Set<AttemptKey>();
  readonly #synced = new Set<AttemptKey>();

  constructor(private readonly machine: Machine) {}

  /** The machine as a gateway sees it. While the spool is full, no task can be set up, and no result collected. */
  executor(isFull: () => boolean, process: Process): Executor {
    const { machine } = this;
    let listener: ExecutorListener | undefined;
    return {
      recover: (live, uncollected, given) => {
        listener = given;
        machine.recover(live, uncollected, {
          ...given,
          ended: (key, outcome) => given.ended(key, isFull() ? bareOutcome('bad-result') : outcome),
        });
      },
      start: (launch) => {
        if (isFull()) return process.after(1, () => listener?.ended(launch.key, bareOutcome('setup-failed')));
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
