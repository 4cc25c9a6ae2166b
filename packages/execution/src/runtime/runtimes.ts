import { bubblewrap } from './bubblewrap.ts';
import type { RuntimeDefinition } from './runtime.ts';
import { unconfined } from './unconfined.ts';

/** Every runtime, by its value of `backend.isolation`. */
export const RUNTIMES = { bubblewrap, none: unconfined } satisfies Record<string, RuntimeDefinition>;
