import {
  type DeclineReason,
  type FileSet,
  LIMITS,
  type OfferedTask,
  type SiteId,
  tracingProblem,
  type Work,
} from '@intertie/protocol';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { GuestUsage } from '../attempts/guest-usage.ts';
import type { Context } from '../context/context.ts';
import type { Caps, Rate } from '../context/rules.ts';
import { inputsOf } from '../jobs/launch.ts';
import type { Members } from '../membership/members.ts';
import { mismatchAtPartner } from '../resources/match.ts';
import type { Sharing } from '../sharing/sharing.ts';
import type { UnversionedTerms } from '../sharing/terms.ts';
import type { HomeSite } from '../sites/home-site.ts';
import type { TokenRate } from '../util/token-bucket.ts';

function tighterCap(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}

function exceeds(wanted: number, cap: number | undefined): boolean {
  return cap !== undefined && wanted > cap;
}

function tokenRateOf({ tasks, perMs }: Rate): TokenRate {
  return { perSecond: (1000 * tasks) / perMs, burst: tasks };
}

/** Checks an offer against the host's rules and caps. The back end then says whether there is room. */
export class Admission {
  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly sharing: Sharing,
    private readonly guests: GuestTable,
    private readonly home: HomeSite,
  ) {}

  termsFor(origin: SiteId): UnversionedTerms {
    const { sharing } = this;
    const [own, { overall }] = [sharing.capsOf(origin), sharing.rules.guests];
    const diskFull = this.home.disk.level !== 'ok';
    const suspended = this.members.isSuspended(origin);
    const tags = sharing.accepts(origin) ? sharing.tagsKeptFor(origin) : [];
    return {
      accepts: sharing.accepts(origin),
      draining: sharing.drain !== undefined || diskFull || suspended,
      ...(diskFull && { diskFull }),
      ...(suspended && { suspended }),
      ...(tags.length > 0 && { tags }),
      maxCpus: tighterCap(own.cpus, this.home.maxGuestCpus),
      maxTimeMs: tighterCap(own.timeMs, overall.timeMs),
      maxInputBytes: tighterCap(own.spoolBytes, overall.spoolBytes),
    };
  }

  reasonToDecline(origin: SiteId, work: Work, task: OfferedTask): DeclineReason | undefined {
    const { sharing, guests, home } = this;
    if (!this.#takesGuestsFrom(origin)) return 'no-guests';
    const { cpus, gpus, ranks = 1 } = work.needs;
    const profile = { ...home.guestProfile, tags: [...sharing.tagsOpenTo(origin)] };
    if (cpus % ranks !== 0 || gpus % ranks !== 0 || mismatchAtPartner(profile, work.needs)) return 'unfit';
    if (tracingProblem(work, task.inputs !== undefined)) return 'unfit';
    const state = guests.ofOrigin(origin);
    if (state.guests.size >= LIMITS.guestsPerOrigin) return 'over-quota';
    if (!this.#hasRoomFor(origin, inputsOf(work, task).sets)) return 'over-quota';
    const checkCaps = (caps: Caps, used: GuestUsage): DeclineReason | undefined => {
      const isOver =
        exceeds(used.cpus + cpus, caps.cpus) ||
        exceeds(work.timeLimitMs ?? 0, caps.timeMs) ||
        !used.starts.has(1, caps.rate && tokenRateOf(caps.rate), this.context.nowMs);
      return isOver ? 'over-cap' : undefined;
    };
    return (
      checkCaps(sharing.capsOf(origin), state.usage) ??
      checkCaps({ ...sharing.rules.guests.overall, cpus: home.maxGuestCpus }, guests.usage)
    );
  }

  /** Checks sets that are to be fetched ahead of any offer. */
  reasonNotToStore(origin: SiteId, sets: readonly FileSet[]): DeclineReason | undefined {
    const { members, sharing, home } = this;
    if (!members.get(origin) || !this.#takesGuestsFrom(origin)) return 'no-guests';
    if (tighterCap(sharing.capsOf(origin).cpus, home.maxGuestCpus) === 0) return 'over-cap';
    return this.#hasRoomFor(origin, sets) ? undefined : 'over-quota';
  }

  #takesGuestsFrom(origin: SiteId): boolean {
    const { members, sharing, home } = this;
    return (
      !members.isSuspended(origin) && sharing.accepts(origin) && !sharing.drain && home.disk.level === 'ok'
    );
  }

  #hasRoomFor(origin: SiteId, sets: readonly FileSet[]): boolean {
    const { sharing, guests, home } = this;
    const { usage } = guests.ofOrigin(origin);
    const addedBytes = usage.bytesToAdd(sets);
    if (addedBytes > 0 && guests.usage.inputBytes + addedBytes > home.disk.inputRoomBytes) return false;
    return (
      !exceeds(usage.bytes + addedBytes, sharing.capsOf(origin).spoolBytes) &&
      !exceeds(guests.usage.bytes + addedBytes, sharing.rules.guests.overall.spoolBytes)
    );
  }
}
