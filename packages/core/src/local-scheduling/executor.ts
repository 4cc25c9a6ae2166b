import type { Outcome } from '@intertie/protocol';
import type { AttemptKey, Launch } from '../backend/backend.ts';
import type { NodeSpec } from './node.ts';

export interface Started {
  key: AttemptKey;
  elapsedMs: number;
  /** The node may be left out if there is only one. */
  node?: string;
}

export interface ExecutorListener {
  /** Answers `recover` with every task that did start. Each is later reported as ended. */
  recovered(started: Started[]): void;
  /** The task has started, and will keep running even if the gateway stops. */
  started(key: AttemptKey): void;
  ended(key: AttemptKey, outcome: Outcome): void;
  /** The task's node refused it. The task has not started, and never will. */
  returned(key: AttemptKey): void;
  /** Gives all the machines, whenever one has come, gone or changed. */
  nodesChanged(nodes: NodeSpec[]): void;
}

/** Runs tasks when it is told to, and decides nothing. */
export interface Executor {
  /** This is the first call. No task that the answer leaves out has started, and none ever will. */
  recover(live: Launch[], uncollected: AttemptKey[], listener: ExecutorListener): void;
  start(launch: Launch, node: string): void;
  /** The task ends as cancelled, unless it has ended already. */
  kill(key: AttemptKey): void;
  /** The back end calls this only for a task that is not running. */
  forget(key: AttemptKey): void;
}
