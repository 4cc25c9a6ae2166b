import { type Cause, fillIn, type SiteId, type TaskValues, type Work } from '@intertie/protocol';
import type { AttemptKey } from '../backend/backend.ts';

const COMMAND_CHARS = 500;

/** `given`: we ran it for a peer. `received`: a peer ran it for us. `local`: we ran it for our own user. */
export type Direction = 'given' | 'received' | 'local';

export interface Party {
  direction: Direction;
  /** The other site, or this one for local work. */
  site: SiteId;
  /** The site's name when the entry was made. */
  siteName: string;
  /** The user at the attempt's origin. For a guest, we cannot check what the origin says. */
  user: string;
}

/** An attempt that is under way. Times are by this site's wall clock. */
export interface OpenAuditEntry extends Party {
  /** The key also names the attempt's directory in the spool, and ends the name of its batch job. */
  key: AttemptKey;
  job: number;
  task: number;
  /** A command that was too long to keep ends in "…". */
  command: string[];
  cpus: number;
  gpus: number;
  placedAt: number;
  startedAt: number | undefined;
}

/** What a site was allowed to read ahead of any task: a job's shared files, or only their names, sizes and hashes. */
type Disclosure = 'files-sent' | 'files-listed';

export interface Ending {
  /** `handed-back` means that a guest had a place, but is not known to have started. */
  cause: Cause | 'handed-back' | Disclosure;
  exitCode: number | undefined;
  /** Undefined if the attempt does not count as usage. */
  ranMs: number | undefined;
}

export interface AuditEntry extends OpenAuditEntry, Ending {
  endedAt: number;
  endedAtUptimeMs?: number;
}

/** The time is padded with zeros, so that the keys sort in order of time. */
export function timeKey(wallMs: number): string {
  return String(Math.max(0, Math.floor(wallMs))).padStart(15, '0');
}

/** The keys of an entry in the audit trail, and in the trail's index by attempt. */
export function auditKeys({ key, endedAt }: Pick<AuditEntry, 'key' | 'endedAt'>): {
  byTime: string;
  byAttempt: string;
} {
  const time = timeKey(endedAt);
  return { byTime: `${time}/${key}`, byAttempt: `${key}/${time}` };
}

export function boundedCommand({ command }: Work, index: number, values: TaskValues): string[] {
  const words: string[] = [];
  let leftChars = COMMAND_CHARS;
  for (const template of command) {
    // Truncate before filling in too, or a long word of placeholders would expand far beyond what is kept.
    const word = fillIn(template.slice(0, COMMAND_CHARS + 1), index, values);
    if (word.length > leftChars || template.length > COMMAND_CHARS)
      return [...words, `${word.slice(0, Math.max(0, leftChars))}…`];
    words.push(word);
    leftChars -= word.length + 1;
  }
  return words;
}
