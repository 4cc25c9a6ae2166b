import { bareOutcome, type Executor, type ExecutorListener } from '@intertie/core';
import type { Process } from '../world/process.ts';

export type DiskState = 'has space' | 'spool full' | 'spool and store full';

/** Wraps a machine whose spool can fill up. While it is full, no task can be set up, and no result collected. */
export function withDiskLimit(machine: Executor, isFull: () => boolean, process: Process): Executor {
  let listener: ExecutorListener | undefined;
  return {
    recover: (live, uncollected, given) => {
      listener = given;
      machine.recover(live, uncollected, {
        ...given,
        ended: (key, outcome) => given.ended(key, isFull() ? bareOutcome('bad-result') : outcome),
      });
    },
    start: (launch, node) => {
      if (isFull()) process.after(1, () => listener?.ended(launch.key, bareOutcome('setup-failed')));
      else machine.start(launch, node);
    },
    kill: (key) => machine.kill(key),
    forget: (key) => machine.forget(key),
  };
}
