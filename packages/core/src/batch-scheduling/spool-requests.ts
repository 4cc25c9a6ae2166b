import type { AttemptKey } from '@intertie/protocol';
import type { BatchEffect, SpoolRequest } from './events.ts';

/** One attempt's requests to the spool. A shared file system may fail for a while, so failed requests are kept. */
export class SpoolRequests {
  readonly #failed = new Set<SpoolRequest>();
  #failingSinceMs = 0;

  constructor(
    private readonly key: AttemptKey,
    private readonly emit: (effect: BatchEffect) => void,
  ) {}

  ask(request: SpoolRequest): void {
    this.emit({ kind: 'ask-spool', key: this.key, request });
  }

  retryFailed(): void {
    for (const request of this.#failed) this.ask(request);
  }

  onAnswered(request: SpoolRequest): void {
    this.#failed.delete(request);
  }

  /** Returns for how long the spool has been failing. Only the first error of that time is logged. */
  onFailed(request: SpoolRequest, { message }: Error, nowMs: number): number {
    if (this.#failed.size === 0) {
      this.#failingSinceMs = nowMs;
      const fields = { attempt: this.key, error: message };
      this.emit({ kind: 'log', level: 'error', message: "a task's records cannot be read", fields });
    }
    this.#failed.add(request);
    return nowMs - this.#failingSinceMs;
  }
}
