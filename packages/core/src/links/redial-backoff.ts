import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { PeerTable } from '../sites/peer-table.ts';

const FIRST_PAUSE_MS = { closed: 2_000, away: 2_000, full: 30_000 };
const MAX_PAUSE_MS = { partner: 15_000, other: 300_000 };
/** After this long without a failure, the pause returns to its first length. */
const RESET_AFTER_MS = 2 * MAX_PAUSE_MS.other;

/** The pause before a member is dialled again, after its link ended or a dial failed. It doubles each time. */
export class RedialBackoff {
  readonly #failures = new Map<SiteId, { count: number; atMs: number; after: keyof typeof FIRST_PAUSE_MS }>();

  constructor(
    private readonly context: Context,
    private readonly peers: PeerTable,
    private readonly onBackoffEnded: (site: SiteId) => void,
  ) {}

  /** After a failed dial, any sign that the member is back ends the pause early. */
  isBackingOff(site: SiteId): boolean {
    const last = this.#failures.get(site);
    if (!last || (last.after !== 'closed' && !this.peers.get(site).absence)) return false;
    return this.context.timers.has(`redial/${site}`);
  }

  /** A partner's pause is kept short, because its leases must be renewed. */
  start(site: SiteId, after: keyof typeof FIRST_PAUSE_MS, isPartner: boolean): void {
    const { nowMs, random } = this.context;
    const last = this.#failures.get(site);
    const count = last && nowMs - last.atMs < RESET_AFTER_MS ? last.count + 1 : 0;
    this.#failures.set(site, { count, atMs: nowMs, after });
    const maxMs = after === 'closed' || isPartner ? MAX_PAUSE_MS.partner : MAX_PAUSE_MS.other;
    const halfMs = Math.min(FIRST_PAUSE_MS[after] * 2 ** count, maxMs) / 2;
    // The jitter stops two sites that lost each other from dialling at the same moments.
    this.context.after(`redial/${site}`, halfMs + random.below(halfMs), () => this.onBackoffEnded(site));
  }
}
