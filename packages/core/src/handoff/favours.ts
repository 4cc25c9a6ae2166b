import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Stored } from '../context/records.ts';
import { HEAD_START_MS } from '../sharing/terms.ts';
import type { PeerTable } from '../sites/peer-table.ts';

/** An origin that comes back later than this has given up its turn. */
const TURN_KEPT_MS = 120_000;
/** A site that let its head start pass has nothing that fits, and gets no other for this long. */
const AFTER_MISSED_TURN_MS = 60_000;
/** A newcomer counts as having taken this much, so a new name gains nothing over an old debt. */
const FIRST_DEBT_CPU_MS = 60_000;
/** Sites that give about as much as each other compete as equals. */
const CLEARLY_MORE = { times: 2, plus: 0.05 };
const MAX_INVITED = 8;

export interface Balance {
  /** What we ran for it. */
  givenCpuMs: number;
  receivedCpuMs: number;
}

const NO_BALANCE: Balance = { givenCpuMs: 0, receivedCpuMs: 0 };

export type FavourTables = { favour: Balance };

/**
 * Our own ledger of work exchanged, after OurGrid's network of favours. Where guests compete, a site
 * that has given to us has a head start. What it does not take at once is lent to anyone.
 */
export class Favours {
  readonly #balances: Map<string, Balance>;
  readonly #deferredAtMs = new Map<SiteId, number>();
  /** Those that have made no offer since they were invited. */
  readonly #invitedAtMs = new Map<SiteId, number>();

  constructor(
    private readonly context: Context<FavourTables>,
    private readonly peers: PeerTable,
    private readonly invite: (site: SiteId) => void,
    stored: Stored<FavourTables>,
  ) {
    this.#balances = stored.favour;
  }

  balanceWith(site: SiteId): Balance {
    return this.#balances.get(site) ?? NO_BALANCE;
  }

  add(site: SiteId, side: keyof Balance, cpuMs: number): void {
    const balance = { ...this.balanceWith(site) };
    balance[side] += cpuMs;
    this.#balances.set(site, balance);
    this.context.put('favour', site, balance);
  }

  /** Whether an offer that has just come must let others go first. If so, they are told of our gaps. */
  defers(origin: SiteId): boolean {
    const { nowMs } = this.context;
    this.#invitedAtMs.delete(origin);
    const waitedMs = nowMs - (this.#deferredAtMs.get(origin) ?? -Infinity);
    if (waitedMs < HEAD_START_MS) return true;
    this.#deferredAtMs.delete(origin);
    if (waitedMs < TURN_KEPT_MS) return false;

    const preferred = this.#waitingAbove(CLEARLY_MORE.times * this.#generosityOf(origin) + CLEARLY_MORE.plus);
    for (const site of preferred) {
      this.#invitedAtMs.set(site, nowMs);
      this.invite(site);
    }
    if (preferred.length > 0) this.#deferredAtMs.set(origin, nowMs);
    return preferred.length > 0;
  }

  /** Of all the CPU time exchanged with a site, the share that it ran for us. */
  #generosityOf(site: SiteId): number {
    const { givenCpuMs, receivedCpuMs } = this.balanceWith(site);
    return receivedCpuMs / (givenCpuMs + receivedCpuMs + FIRST_DEBT_CPU_MS);
  }

  /** The connected sites that are more generous than this, and have tasks waiting. */
  #waitingAbove(generosity: number): SiteId[] {
    const sites: SiteId[] = [];
    for (const site of this.#balances.keys() as Iterable<SiteId>) {
      const { connected, load } = this.peers.get(site);
      if (!connected || load?.queueOpen !== false || this.#generosityOf(site) <= generosity) continue;
      const hasPassed =
        this.context.nowMs - (this.#invitedAtMs.get(site) ?? -Infinity) < AFTER_MISSED_TURN_MS;
      if (!hasPassed && sites.push(site) === MAX_INVITED) break;
    }
    return sites;
  }
}
