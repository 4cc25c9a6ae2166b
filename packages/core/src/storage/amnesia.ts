import type { AttemptId, SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import { type AttemptNumber, isEarlier } from '../handoff/guest.ts';

export interface AmnesiaRecord {
  /** The origin's first offer since the restore. Absent until it has made one. */
  endedBy?: AttemptNumber;
}

/** A restored host has no record of the guests that came after its backup, so it must not swear that they never started. */
export class Amnesia {
  readonly #byOrigin: Map<string, AmnesiaRecord>;

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    this.#byOrigin = stored.amnesia;
  }

  /** An offer is sent once, and attempts rise, so we have a record of this attempt and of all later ones. */
  onOffer(origin: SiteId, { epoch, serial }: AttemptId): void {
    const record = this.#byOrigin.get(origin);
    if (!record || record.endedBy) return;
    record.endedBy = { epoch, serial };
    this.context.put('amnesia', origin, record);
  }

  /** Whether an attempt that we do not hold may be one that the restore made us forget. */
  mayHaveRun(origin: SiteId, attempt: AttemptId): boolean {
    const record = this.#byOrigin.get(origin);
    return record !== undefined && (!record.endedBy || isEarlier(attempt, record.endedBy));
  }
}
