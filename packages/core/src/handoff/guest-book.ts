import type { AttemptId, SiteId } from '@intertie/protocol';
import { type AttemptKey, attemptKey } from '../driver/backend.ts';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import { Footprint } from './footprint.ts';
import { type Guest, type GuestRecord, type GuestStage, isEarlier, type OriginRecord } from './guest.ts';

/** One origin, as its host knows it. */
export interface Visitor extends OriginRecord {
  guests: Set<Guest>;
  footprint: Footprint;
}

/** Owns the guests, the tombstones and their records. */
export class GuestBook {
  readonly footprint = new Footprint();
  readonly #guests = new Map<AttemptKey, Guest>();
  readonly #visitors = new Map<SiteId, Visitor>();

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    for (const [origin, record] of stored.origin) Object.assign(this.visitor(origin as SiteId), record);
    for (const record of stored.guest.values()) this.add(record);
  }

  get(key: AttemptKey): Guest | undefined {
    return this.#guests.get(key);
  }

  all(): Iterable<Guest> {
    return this.#guests.values();
  }

  visitor(origin: SiteId): Visitor {
    let visitor = this.#visitors.get(origin);
    if (!visitor) {
      const { leaseMs } = this.context.settings;
      visitor = {
        mark: { epoch: 0, serial: 0 },
        leaseMs,
        guests: new Set(),
        footprint: new Footprint(this.footprint),
      };
      this.#visitors.set(origin, visitor);
    }
    return visitor;
  }

  /** Raises the origin's mark to this attempt, and says whether the attempt was new. */
  mark(origin: SiteId, { epoch, serial }: AttemptId): boolean {
    const visitor = this.visitor(origin);
    const { mark, leaseMs } = visitor;
    if (!isEarlier(mark, { epoch, serial })) return false;
    visitor.mark = { epoch, serial };
    this.context.put('origin', origin, { mark: visitor.mark, leaseMs });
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
      silentBeats: 0,
      startedAtMs: this.context.nowMs,
      sinceMs: this.context.nowMs,
    };
    const visitor = this.visitor(origin);
    this.#guests.set(key, guest);
    visitor.guests.add(guest);
    visitor.footprint.count(stage, 1);
    return guest;
  }

  advance(guest: Guest, stage: GuestStage): void {
    const { key, origin, attempt } = guest;
    const { footprint } = this.visitor(origin);
    footprint.count(guest.stage, -1);
    footprint.count(stage, 1);
    if (stage.kind === 'running' && guest.stage.kind !== 'running') guest.startedAtMs = this.context.nowMs;
    guest.stage = stage;
    guest.sinceMs = this.context.nowMs;
    this.context.put('guest', key, { origin, attempt, stage });
  }

  remove(guest: Guest): void {
    const visitor = this.visitor(guest.origin);
    visitor.guests.delete(guest);
    visitor.footprint.count(guest.stage, -1);
    this.#guests.delete(guest.key);
    if (guest.stage.kind !== 'offered') this.context.delete('guest', guest.key);
  }
}
