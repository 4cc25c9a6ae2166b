import type { FailureRates, SiteId } from '@intertie/protocol';
import type { Rules } from './rules.ts';

export interface Settings {
  readonly self: SiteId;
  readonly name: string;
  /** A secret that lasts as long as the site's key. Partners can prove a roll-back only to a site that has one. */
  readonly proofKey?: Uint8Array;
  readonly tags: readonly string[];
  /** False where guests cannot be run at all, whatever the rules say. */
  readonly takesGuests: boolean;
  /** True if tasks have no sandbox, by choice or because none works here. */
  readonly isUnconfined?: boolean;
  /** The site's machine cannot trace a task, so it takes no copies of Slurm jobs. */
  readonly lacksTracer?: boolean;
  /** Set if no sandbox works here. Only this user's jobs then run here, and all others only at partners. */
  readonly soleUser?: string;
  /** The rules at the start, which a reload replaces. The default is `OPEN_RULES`. */
  readonly rules?: Rules;
  /** How long a silent host keeps our tasks before they are placed again. */
  readonly leaseMs: number;
  /** The least time between two of our adverts. */
  readonly advertIntervalMs: number;
  /** How long a guest's result waits for an origin that does not collect it. */
  readonly resultRetentionMs: number;
  /** The largest result of one task that we fetch from a host. */
  readonly resultBytes: number;
  /** The rates that the administrator declared. By default a node is the back end's largest, and never fails. */
  readonly failureRates?: Partial<FailureRates>;
  /** The most members to be linked to at once. 64 if absent. */
  readonly maxLinks?: number;
  /** True if this site only dials out, and no other can dial it. */
  readonly dialsOut?: boolean;
}
