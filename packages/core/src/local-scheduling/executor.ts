import type { Outcome } from '@intertie/protocol';
import type { AttemptKey, Launch } from '../backend/backend.ts';
import type { NodeSpec } from './node.ts';

export interface Started {
  key: AttemptKey;
  elapsedMs: number;
  /** May be left out where there is only one. */
  node?: string;
}

export interface ExecutorListener {
  /** Answers `recover` with every task that did start. Each is later reported as ended. */
  recovered(started: Started[]): void;
  /** From here on the task outlives the gateway. */
  started(key: AttemptKey): void;
  ended(key: AttemptKey, outcome: Outcome): void;
  /** Its node turned it away. It has not started, and never will. */
  returned(key: AttemptKey): void;
  /** All the machines, whenever one has come, gone or changed. */
  nodesChanged(nodes: NodeSpec[]): void;
}

/** Runs tasks when it is told to, and decides nothing. */
export interface Executor {
  /** The first call. No task that the answer leaves out has started, and none ever will. */
  recover(live: Launch[], uncollected: AttemptKey[], listener: ExecutorListener): void;
  start(launch: Launch, node: string): void;
  /** The task ends as cancelled, unless it has ended already. */
  kill(key: AttemptKey): void;
  /** Only ever called for a task that is not running. */
  forget(key: AttemptKey): void;
}
