import type { AttemptId, SiteId } from '@intertie/protocol';
import { type AttemptKey, attemptKey } from '../backend/backend.ts';
import type { Context, Stored } from '../context/context.ts';
import { getOrCreate } from '../util/collections.ts';
import { type Guest, type GuestRecord, type GuestStage, isEarlier, type OriginRecord } from './guest.ts';
import { GuestUsage } from './guest-usage.ts';

/** What a host keeps for one origin: its guests, their usage and its stored record. */
export interface OriginGuests extends OriginRecord {
  guests: Set<Guest>;
  usage: GuestUsage;
}

export type GuestTables = { guest: GuestRecord; origin: OriginRecord };

/** The guests at this site, by key and by origin, with their stored records. */
export class GuestTable {
  readonly usage = new GuestUsage();
  readonly #guests = new Map<AttemptKey, Guest>();
  readonly #byOrigin = new Map<SiteId, OriginGuests>();

  constructor(
    private readonly context: Context<GuestTables>,
    stored: Stored<GuestTables>,
  ) {
    for (const [origin, record] of stored.origin) Object.assign(this.ofOrigin(origin as SiteId), record);
    for (const record of stored.guest.values()) this.add(record);
  }

  get(key: AttemptKey): Guest | undefined {
    return this.#guests.get(key);
  }

  all(): Iterable<Guest> {
    return this.#guests.values();
  }

  ofOrigin(origin: SiteId): OriginGuests {
    const { leaseMs } = this.context.settings;
    return getOrCreate(this.#byOrigin, origin, () => ({
      mark: { epoch: 0, serial: 0 },
      leaseMs,
      guests: new Set(),
      usage: new GuestUsage(this.usage),
    }));
  }

  /** Raises the origin's high-water mark to this attempt. Returns false if the attempt was at or below the mark. */
  mark(origin: SiteId, { epoch, serial }: AttemptId): boolean {
    const state = this.ofOrigin(origin);
    const { mark, leaseMs } = state;
    if (!isEarlier(mark, { epoch, serial })) return false;
    state.mark = { epoch, serial };
    this.context.put('origin', origin, { mark: state.mark, leaseMs });
    return true;
  }

  add({ origin, attempt, stage }: GuestRecord): Guest {
    const key = attemptKey(origin, attempt);
    const guest: Guest = {
      origin,
      attempt,
      stage,
      leaving: undefined,
      key,
      placed: false,
      prepared: false,
      missedBeats: 0,
      startedAtMs: this.context.nowMs,
      sinceMs: this.context.nowMs,
    };
    const state = this.ofOrigin(origin);
    this.#guests.set(key, guest);
    state.guests.add(guest);
    state.usage.count(stage, 1);
    return guest;
  }

  advance(guest: Guest, stage: GuestStage): void {
    const { key, origin, attempt } = guest;
    const { usage } = this.ofOrigin(origin);
    usage.count(guest.stage, -1);
    usage.count(stage, 1);
    if (stage.kind === 'running' && guest.stage.kind !== 'running') guest.startedAtMs = this.context.nowMs;
    guest.stage = stage;
    guest.sinceMs = this.context.nowMs;
    this.context.put('guest', key, { origin, attempt, stage });
  }

  remove(guest: Guest): void {
    const state = this.ofOrigin(guest.origin);
    state.guests.delete(guest);
    state.usage.count(guest.stage, -1);
    this.#guests.delete(guest.key);
    if (guest.stage.kind !== 'offered') this.context.delete('guest', guest.key);
  }
}
