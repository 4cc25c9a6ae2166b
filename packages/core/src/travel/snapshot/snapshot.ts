import type { HomeReason } from '../reasons/home-reason.ts';
import type { Sites } from '../rules/sites.ts';

/** What a copy was shown at one real path, and how that path stood at home then. */
export interface SnapshotEntry {
  type: 'file' | 'directory' | 'link' | 'special';
  mode: number;
  bytes: number;
  mtimeUs: number;
  /** Differs after any change to the entry at home: its inode, size, mtime and ctime, with times in nanoseconds. */
  version: string;
  link?: string;
  /** A file's bytes were sent, or a directory shows all of home's names. */
  isComplete: boolean;
  /** Why no later snapshot would complete it either. A link has this if it is on the way to what never leaves. */
  withheld?: HomeReason['kind'];
  /** A file that has other hard links at home, which the copy may not have been shown. */
  hasOtherNames?: true;
}

/** The files that a copy was given, apart from the system. */
export interface Snapshot {
  /** When the first of them was looked at, by home's clock. */
  takenAt: number;
  /** The only sites that may receive it. */
  sites?: Sites;
  mounts: { path: string; isWritable: boolean }[];
  /** Undefined if the copy was shown nothing at that real path. */
  entryAt(path: string): SnapshotEntry | undefined;
  /** The names that the copy was shown in a directory. */
  namesIn(path: string): string[];
}

/** What a copy teaches about its script. A host chooses these paths, so they give no right to send anything. */
export interface Lessons {
  /** Real paths that it read, listed or ran. */
  used: string[];
  /** Real paths that exist at home, and that it needed and did not have. */
  missed: string[];
  /** It ran a compiler, so it may run only on home's kind of CPU. */
  compiles: boolean;
}
