import type { Cause, SiteId, Work } from '@intertie/protocol';
import type { AttemptKey } from '../backend/backend.ts';
import { fillIn } from '../jobs/launch.ts';

const COMMAND_CHARS = 500;

/** We ran it for a peer, a peer ran it for us, or we ran it for a user of our own. */
export type Direction = 'given' | 'received' | 'local';

export interface Party {
  direction: Direction;
  /** The other site, or this one for local work. */
  site: SiteId;
  /** As it was called at the time. */
  siteName: string;
  /** At the attempt's origin. For a guest, that is the origin's word. */
  user: string;
}

/** An attempt that is under way. Times are by this site's wall clock. */
export interface OpenAuditEntry extends Party {
  /** Also the name of its directory in the spool, and the end of its Slurm job's name. */
  key: AttemptKey;
  job: number;
  task: number;
  /** If it was too long to keep, it ends in "…". */
  command: string[];
  cpus: number;
  gpus: number;
  placedAt: number;
  startedAt: number | undefined;
}

export interface Ending {
  /** A guest that is handed back had its place, and no start of it is known. */
  cause: Cause | 'handed-back';
  exitCode: number | undefined;
  /** Undefined where it does not count as usage. */
  ranMs: number | undefined;
}

export interface AuditEntry extends OpenAuditEntry, Ending {
  endedAt: number;
  endedAtUptimeMs?: number;
}

/** Padded, so that keys sort as their times do. */
export function timeKey(wallMs: number): string {
  return String(Math.max(0, Math.floor(wallMs))).padStart(15, '0');
}

/** Where an entry lies in the trail, and in its index by attempt. */
export function auditKeys({ key, endedAt }: Pick<AuditEntry, 'key' | 'endedAt'>): {
  byTime: string;
  byAttempt: string;
} {
  const time = timeKey(endedAt);
  return { byTime: `${time}/${key}`, byAttempt: `${key}/${time}` };
}

export function boundedCommand({ command }: Work, index: number, item: string | undefined): string[] {
  const words: string[] = [];
  let leftChars = COMMAND_CHARS;
  for (const template of command) {
    // Cut before it is filled in too, or a long word of placeholders would cost far more than is kept.
    const word = fillIn(template.slice(0, COMMAND_CHARS + 1), index, item);
    if (word.length > leftChars || template.length > COMMAND_CHARS)
      return [...words, `${word.slice(0, Math.max(0, leftChars))}…`];
    words.push(word);
    leftChars -= word.length + 1;
  }
  return words;
}
