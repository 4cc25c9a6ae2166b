import type { AttemptId, SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';

export interface AmnesiaRecord {
  /** The origin's first offer since the restore. Absent until it has made one. */
  endedBy?: Pick<AttemptId, 'epoch' | 'serial'>;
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

  /** An offer is sent once, and attempts rise, so this one and all later ones are remembered. */
  onOffer(origin: SiteId, { epoch, serial }: AttemptId): void {
    const record = this.#byOrigin.get(origin);
    if (!record || record.endedBy) return;
    record.endedBy = { epoch, serial };
    this.context.put('amnesia', origin, record);
  }

  mayHaveRun(origin: SiteId, { epoch, serial }: AttemptId): boolean {
    const record = this.#byOrigin.get(origin);
    if (!record?.endedBy) return record !== undefined;
    const { endedBy } = record;
    return epoch === endedBy.epoch ? serial < endedBy.serial : epoch < endedBy.epoch;
  }
}
