import type { AttemptKey, Backend } from '@intertie/core';

export type LogStream = 'stdout' | 'stderr';

/** A back end as the daemon sees it: the core's interface, and what only the world around it needs. */
export interface SiteBackend {
  backend: Backend;
  sandboxed: boolean;
  /** Where an attempt's log grows, once it has started and until it is forgotten. */
  logPath(key: AttemptKey, stream: LogStream): string;
  /** Lets go of running tasks without ending them. */
  close(): void;
}
