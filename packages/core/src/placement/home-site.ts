import type { FailureRates, Load, Profile } from '@intertie/protocol';
import type { Capacity, Machines } from '../driver/backend.ts';
import type { Context } from '../driver/context.ts';
import { aged } from './room.ts';

/** This site, as its back end last described it. */
export class HomeSite {
  #capacity: Capacity;
  #heardAtMs: number;
  #profile: Profile | undefined;
  #guestProfile: Profile | undefined;

  constructor(
    private readonly context: Context,
    capacity: Capacity,
  ) {
    this.#capacity = capacity;
    this.#heardAtMs = context.nowMs;
  }

  get capacity(): Capacity {
    return this.#capacity;
  }

  get ageMs(): number {
    return this.context.nowMs - this.#heardAtMs;
  }

  get waitMs(): number {
    return Math.max(0, Math.round(this.#capacity.waitMs - this.ageMs));
  }

  get profile(): Profile {
    this.#profile = this.#profileOf(this.#capacity, this.#profile);
    return this.#profile;
  }

  /** What the administrator has declared. */
  get failureRates(): FailureRates {
    const nodeCpus = Math.max(1, ...this.#capacity.nodeClasses.map(({ cpus }) => cpus));
    return { nodePerHour: 0, software: 0, linkPerHour: 0, nodeCpus, ...this.context.settings.failureRates };
  }

  /** What partners are told. */
  get guestProfile(): Profile {
    this.#guestProfile = this.#profileOf(this.#forGuests, this.#guestProfile);
    return this.#guestProfile;
  }

  /** Returns whether partners would want to know. A site that was full and still is has nothing to tell. */
  update(capacity: Capacity): boolean {
    const [before, hadRoom] = [this.#forGuests, this.#hasRoomForGuests];
    this.#capacity = capacity;
    this.#heardAtMs = this.context.nowMs;
    return hadRoom || this.#hasRoomForGuests || before.nodeClasses !== this.#forGuests.nodeClasses;
  }

  load(): Load {
    const ageMs = Math.ceil(this.ageMs);
    return {
      version: this.context.nextVersion(),
      gaps: this.#forGuests.gaps.map((gap) => aged(gap, ageMs)),
      waitMs: this.waitMs,
      queueOpen: this.#capacity.queueOpen,
    };
  }

  get #forGuests(): Machines {
    return this.#capacity.forGuests ?? this.#capacity;
  }

  get #hasRoomForGuests(): boolean {
    return this.#capacity.queueOpen || this.#forGuests.gaps.length > 0;
  }

  /** The same object while the machines are the same, since shortlists are kept by it. */
  #profileOf({ nodeClasses, spansNodes }: Machines, known: Profile | undefined): Profile {
    if (known?.nodeClasses === nodeClasses) return known;
    const { tags, takesGuests, guestSpoolBytes } = this.context.settings;
    return { nodeClasses, tags: [...tags], takesGuests, maxInputBytes: guestSpoolBytes, spansNodes };
  }
}
