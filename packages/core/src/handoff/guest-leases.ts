import type { SiteId } from '@intertie/protocol';
import { type Guest, waitsOnOrigin } from '../attempts/guest.ts';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { Context } from '../context/context.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import { auditMs, beatMs, HOST_TIMEOUT_BEATS } from './lease.ts';

/** What the host does for a guest whose origin is silent. */
export interface GuestActions {
  report(guest: Guest): void;
  handBack(guest: Guest): void;
}

/** The host's side of leases: counts the heartbeats that each guest's origin has missed, and acts on them. */
export class GuestLeases {
  constructor(
    private readonly context: Context,
    private readonly guests: GuestTable,
    private readonly host: GuestActions,
  ) {}

  /** A new lease length restarts the timers, which would otherwise keep their old period while guests remain. */
  setLength(origin: SiteId, leaseMs: number): void {
    const state = this.guests.ofOrigin(origin);
    if (state.leaseMs === leaseMs) return;
    state.leaseMs = leaseMs;
    for (const timer of ['guest-beat', 'guest-audit']) this.context.timers.clear(`${timer}/${origin}`);
    if (state.guests.size > 0) this.watch(origin);
  }

  /** Called when the origin sends any order for the guest. */
  renew(guest: Guest): void {
    guest.missedBeats = 0;
    if (guest.stage.kind === 'running') guest.sinceMs = this.context.nowMs;
  }

  /** Starts the origin's heartbeat and audit timers if they are not running. Each stops once no guest needs it. */
  watch(origin: SiteId): void {
    const { guests, leaseMs } = this.guests.ofOrigin(origin);
    const repeat = (
      timer: string,
      everyMs: number,
      applies: (guest: Guest) => boolean,
      visit: (guest: Guest) => void,
    ): void => {
      if (this.context.timers.has(timer)) return;
      this.context.after(timer, everyMs, () => {
        for (const guest of guests) if (applies(guest)) visit(guest);
        if ([...guests].some(applies)) repeat(timer, everyMs, applies, visit);
      });
    };
    repeat(`guest-beat/${origin}`, beatMs(leaseMs), waitsOnOrigin, (guest) => this.#beat(guest));
    // The host audits half as often as the origin, so it reports only guests that the origin has forgotten.
    repeat(
      `guest-audit/${origin}`,
      2 * auditMs(leaseMs),
      () => true,
      (guest) => this.#audit(guest),
    );
  }

  #beat(guest: Guest): void {
    const { stage } = guest;
    guest.missedBeats++;
    // An origin that has abandoned the attempt sends no more orders for it, but does answer a report.
    if (guest.missedBeats > 1) this.host.report(guest);
    if (stage.kind === 'committed' && guest.missedBeats >= HOST_TIMEOUT_BEATS) this.host.handBack(guest);
    if (stage.kind === 'ended' && this.#isPastRetention(guest)) {
      // The record stays: without it we would tell the origin that the task never started.
      this.guests.advance(guest, { kind: 'ended', outcome: bareOutcome('result-expired') });
      this.context.emit({ kind: 'forget', key: guest.key });
    }
  }

  #audit(guest: Guest): void {
    if (guest.missedBeats++ > 0) this.host.report(guest);
    // The result would not be kept for an origin that has been silent this long, so stop the task.
    if (guest.stage.kind === 'running' && guest.missedBeats > 1 && this.#isPastRetention(guest))
      this.context.emit({ kind: 'stop', key: guest.key });
  }

  #isPastRetention({ sinceMs }: Guest): boolean {
    return this.context.nowMs - sinceMs >= this.context.settings.resultRetentionMs;
  }
}
