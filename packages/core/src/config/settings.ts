import type { FailureRates, SiteId } from '@intertie/protocol';
import type { Rules } from './rules.ts';

export interface Settings {
  readonly self: SiteId;
  readonly name: string;
  /** A secret that lasts as long as the site's key. Without it, no partner can prove a roll-back. */
  readonly proofKey?: Uint8Array;
  readonly tags: readonly string[];
  /** False where guests cannot be run at all, whatever the rules say. */
  readonly takesGuests: boolean;
  /** Set where tasks have no sandbox. The jobs of all other users can run only at partners. */
  readonly soleUser?: string;
  /** Until they are reloaded. `OPEN_RULES` if absent. */
  readonly rules?: Rules;
  /** How long a silent host keeps our tasks before they are placed again. */
  readonly leaseMs: number;
  /** The least time between two of our adverts. */
  readonly advertIntervalMs: number;
  /** How long a guest's result waits for an origin that does not collect it. */
  readonly resultRetentionMs: number;
  /** The most that we fetch of one of our tasks' results. */
  readonly resultBytes: number;
  /** As declared. A node is by default the back end's largest, and never fails. */
  readonly failureRates?: Partial<FailureRates>;
  /** The most members to be linked to at once. 64 if absent. */
  readonly maxLinks?: number;
  /** Nobody can dial this site. */
  readonly dialsOut?: boolean;
}
