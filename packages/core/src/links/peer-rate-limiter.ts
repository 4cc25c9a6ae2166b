import { LIMITS, type PeerMessage } from '@intertie/protocol';
import { HOUR_MS } from '../util/time.ts';
import { TokenBucket } from '../util/token-bucket.ts';

/** After a member has behaved for this long, its next cut-off has the shortest length again. */
const RESET_AFTER_MS = HOUR_MS;

export const OFFENCE_WORDS = {
  rubbish: 'kept sending what is malformed or forged',
  churn: 'kept opening new streams and connections',
  chatter: 'kept gossiping too often',
  flood: 'sent more than a member may',
  stall: 'stalled a stream',
} as const;
export type Offence = keyof typeof OFFENCE_WORDS;

/** These offences cut a member off at once. A bug, a restart or a bad link can cause a few of the others. */
const SERIOUS_OFFENCES: readonly Offence[] = ['flood', 'stall'];

export function attemptsIn(message: PeerMessage | undefined): number {
  if (message?.kind === 'offer') return message.tasks.length;
  if (message?.kind === 'report') return message.statuses.length;
  return message && 'attempts' in message ? message.attempts.length : 0;
}

/** Limits one member's traffic, counts its offences, and cuts it off for a time when it has too many. */
export class PeerRateLimiter {
  readonly #messages = new TokenBucket();
  readonly #attempts = new TokenBucket();
  readonly #bytes = new TokenBucket();
  readonly #offences = new TokenBucket();
  #cutOff: { offence: Offence; forMs: number; untilMs: number } | undefined;

  cutOffAt(nowMs: number): { offence: Offence; leftMs: number } | undefined {
    const cutOff = this.#cutOff;
    return cutOff && cutOff.untilMs > nowMs
      ? { offence: cutOff.offence, leftMs: cutOff.untilMs - nowMs }
      : undefined;
  }

  /** Returns false if this message exceeds one of the member's rate limits. */
  allows(bytes: number, attempts: number, nowMs: number): boolean {
    return (
      this.#messages.take(1, LIMITS.messageRate, nowMs) &&
      this.#attempts.take(attempts, LIMITS.attemptRate, nowMs) &&
      this.#bytes.take(bytes, LIMITS.byteRate, nowMs)
    );
  }

  /** Records an offence, and returns whether it has caused a cut-off. */
  recordOffence(offence: Offence, nowMs: number): boolean {
    if (this.cutOffAt(nowMs)) return false;
    if (!SERIOUS_OFFENCES.includes(offence) && this.#offences.take(1, LIMITS.offenceRate, nowMs))
      return false;
    const { first, most } = LIMITS.cutOffMs;
    const last = this.#cutOff;
    const forMs = last && nowMs - last.untilMs < RESET_AFTER_MS ? Math.min(2 * last.forMs, most) : first;
    this.#cutOff = { offence, forMs, untilMs: nowMs + forMs };
    return true;
  }
}
