// What passes between the daemon and a back end that runs its tasks on workers.

import type { Worker } from '@intertie/core';
import type { FileServer } from '@intertie/files';
import type { Codec, NodeClass, SiteId } from '@intertie/protocol';

/** An ordered stream of messages between a gateway and one worker. The daemon's network supplies it. */
export interface MessageChannel {
  readonly isOpen: boolean;
  readonly closed: Promise<void>;
  /** Rejects at the end of the stream, or when the time is up. */
  read<Value>(codec: Codec<Value>, timeoutMs?: number): Promise<Value>;
  send<Value>(codec: Codec<Value>, value: Value): void;
  abort(reason: unknown): void;
}

/** The site's stored record of the workers that have joined it. */
export interface WorkerRegistry {
  all(): Worker[];
  /** Resolves once the hardware is stored. */
  setHardware(worker: SiteId, hardware: NodeClass): Promise<void>;
}

/** A worker as `intertie workers` lists it. The API's `workerInfo` describes each field. */
export interface WorkerStatus {
  name: string;
  peerId: SiteId;
  connected: boolean;
  suspended: boolean;
  paused: string | null;
  node: NodeClass | null;
  tags: string[];
  tasks: number;
  rating: number;
  successes: number;
  failures: number;
  speed: number;
  leftOut: { forMs: number; failures: number; cause: string } | null;
}

/** The side of a back end that its workers and its administrator see. */
export interface Pool {
  /** Gives each worker the inputs of its own tasks. */
  files: FileServer;
  /** Serves a worker that has connected, until the channel closes. */
  accept(worker: SiteId, channel: MessageChannel): Promise<void>;
  describe(): WorkerStatus[];
  /** Disconnects a worker that has been removed. Its tasks are placed again. */
  disconnect(worker: SiteId): void;
}
