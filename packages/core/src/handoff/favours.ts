import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { StoredMap } from '../context/stored-map.ts';
import { HEAD_START_MS } from '../sharing/terms.ts';
import type { PeerTable } from '../sites/peer-table.ts';

/** A deferred origin that offers again later than this has lost its turn. */
const TURN_KEPT_MS = 120_000;
/** A site that did not use its head start has no task that fits, and gets no other head start for this long. */
const AFTER_MISSED_TURN_MS = 60_000;
/** A new site starts with this debt, so that rejoining under a new identity gains nothing. */
const FIRST_DEBT_CPU_MS = 60_000;
/** A site is preferred only if it is this much more generous, so that similar sites compete as equals. */
const PREFERENCE_MARGIN = { times: 2, plus: 0.05 };
const MAX_INVITED = 8;

export interface Balance {
  /** The CPU time that we ran for the other site. */
  givenCpuMs: number;
  receivedCpuMs: number;
}

const NO_BALANCE: Balance = { givenCpuMs: 0, receivedCpuMs: 0 };

/**
 * Tracks the work exchanged with each site, as in OurGrid's network of favours. When origins compete for room here, a
 * site that has run more for us gets a head start. Room that it does not take at once goes to anyone.
 */
export class Favours {
  readonly #deferredAtMs = new Map<SiteId, number>();
  /** The sites that have made no offer since they were invited. */
  readonly #invitedAtMs = new Map<SiteId, number>();

  constructor(
    private readonly context: Context,
    private readonly peers: PeerTable,
    private readonly invite: (site: SiteId) => void,
    private readonly balances: StoredMap<Balance>,
  ) {}

  balanceWith(site: SiteId): Balance {
    return this.balances.get(site) ?? NO_BALANCE;
  }

  add(site: SiteId, side: keyof Balance, cpuMs: number): void {
    const balance = { ...this.balanceWith(site) };
    balance[side] += cpuMs;
    this.balances.set(site, balance);
  }

  /** Whether a new offer must wait for more generous sites. If so, those sites are sent our gaps. */
  defers(origin: SiteId): boolean {
    const { nowMs } = this.context;
    this.#invitedAtMs.delete(origin);
    const waitedMs = nowMs - (this.#deferredAtMs.get(origin) ?? -Infinity);
    if (waitedMs < HEAD_START_MS) return true;
    this.#deferredAtMs.delete(origin);
    if (waitedMs < TURN_KEPT_MS) return false;

    const preferred = this.#moreGenerousWaitingSites(
      PREFERENCE_MARGIN.times * this.#generosityOf(origin) + PREFERENCE_MARGIN.plus,
    );
    for (const site of preferred) {
      this.#invitedAtMs.set(site, nowMs);
      this.invite(site);
    }
    if (preferred.length > 0) this.#deferredAtMs.set(origin, nowMs);
    return preferred.length > 0;
  }

  /** The share of all the CPU time exchanged with a site that the site ran for us. */
  #generosityOf(site: SiteId): number {
    const { givenCpuMs, receivedCpuMs } = this.balanceWith(site);
    return receivedCpuMs / (givenCpuMs + receivedCpuMs + FIRST_DEBT_CPU_MS);
  }

  /** The connected sites that are more generous than this, and have tasks waiting. */
  #moreGenerousWaitingSites(generosity: number): SiteId[] {
    const sites: SiteId[] = [];
    for (const site of this.balances.keys() as Iterable<SiteId>) {
      const { connected, load } = this.peers.get(site);
      if (!connected || load?.queueOpen !== false || this.#generosityOf(site) <= generosity) continue;
      const missedTurn =
        this.context.nowMs - (this.#invitedAtMs.get(site) ?? -Infinity) < AFTER_MISSED_TURN_MS;
      if (!missedTurn && sites.push(site) === MAX_INVITED) break;
    }
    return sites;
  }
}
