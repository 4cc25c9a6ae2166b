import type { Load, Profile } from '@intertie/protocol';
import type { Capacity } from '../driver/backend.ts';
import type { Context } from '../driver/context.ts';
import { aged } from './room.ts';

/** This site, as its back end last described it. */
export class HomeSite {
  #capacity: Capacity;
  #heardAtMs: number;
  #profile: Profile | undefined;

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

  get profile(): Profile {
    const { nodeClasses } = this.#capacity;
    if (this.#profile?.nodeClasses === nodeClasses) return this.#profile;
    const { tags, takesGuests, guestSpoolBytes } = this.context.settings;
    this.#profile = { nodeClasses, tags: [...tags], takesGuests, maxInputBytes: guestSpoolBytes };
    return this.#profile;
  }

  update(capacity: Capacity): void {
    this.#capacity = capacity;
    this.#heardAtMs = this.context.nowMs;
  }

  load(): Load {
    const { gaps, waitMs, queueOpen } = this.#capacity;
    const ageMs = Math.ceil(this.ageMs);
    return {
      version: this.context.nextVersion(),
      gaps: gaps.map((gap) => aged(gap, ageMs)),
      waitMs,
      queueOpen,
    };
  }
}
