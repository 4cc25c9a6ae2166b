// How a site numbers its work after losing records. Another copy of the same store may have issued numbers that left no
// trace here. The copies share only the date, so the new numbers are derived from the date.

export type JobId = number;

/** What the site has issued by the end of one epoch. The first release stored none of the optional fields. */
export interface EpochRecord {
  epoch: number;
  starts: number;
  lastJob: number;
  firstSerial?: number;
  lastSerial: number;
  firstSequence?: number;
  /** Every version of the epoch has a lower sequence. */
  sequenceLimit?: number;
}

export interface Counters extends EpochRecord {
  /** When the backup was made. It is set only between a restore and the next start. */
  backedUpAt?: number;
  uptimeMs?: number;
  restoredAtUptimeMs?: number;
  /** The ranges of ids that restores have passed over. */
  skippedJobs?: [first: number, last: number][];
}

/** After a loss, job ids continue from the milliseconds since 2025 began. No gateway can have issued that many. */
const JOB_IDS_SINCE = 1_735_689_600_000;
/** Keeps an id within twelve digits, whatever the clock says. */
const JOB_IDS_WRAP = 9e11;
/** An epoch has 32 bits, and some must be left for later starts whatever the clock says. */
const MAX_DATED_EPOCH = 2 ** 32 - 2 ** 24;

export function epochAt(wallMs: number): number {
  return Math.min(Math.max(1, Math.floor(wallMs / 1000)), MAX_DATED_EPOCH);
}

function jobIdAt(wallMs: number): number {
  return (((Math.floor(wallMs) - JOB_IDS_SINCE) % JOB_IDS_WRAP) + JOB_IDS_WRAP) % JOB_IDS_WRAP;
}

/**
 * Moves the last job id above all that can have been issued since the counters were stored, `ageMs` ago. The age
 * matters only if the counters are ahead of the date, because the clock was once wrong.
 */
export function skipIssuedJobIds(
  { lastJob, skippedJobs = [] }: Counters,
  wallMs: number,
  ageMs: number,
): Pick<Counters, 'lastJob' | 'skippedJobs'> {
  const elapsedMs = Math.max(1000, Math.floor(ageMs));
  const lastSkipped = Math.max(jobIdAt(wallMs), lastJob + elapsedMs);
  return {
    lastJob: lastSkipped,
    skippedJobs: [...skippedJobs, [lastJob + 1, lastSkipped]],
  };
}
