/** What a copy was shown at one real path, and how that path stood at home then. */
export interface SnapshotEntry {
  type: 'file' | 'directory' | 'link' | 'special';
  mode: number;
  bytes: number;
  mtimeUs: number;
  /** Differs after any change to the entry at home. */
  version: string;
  link?: string;
  /** A file's bytes were sent, or a directory shows all of home's names. */
  isComplete: boolean;
}

/** The files that a copy was given, apart from the system. */
export interface Snapshot {
  /** When the first of them was looked at, by home's clock. */
  takenAt: number;
  mounts: { path: string; isWritable: boolean }[];
  /** Undefined if the copy was shown nothing at that real path. */
  entryAt(path: string): SnapshotEntry | undefined;
  /** The names that the copy was shown in a directory. */
  namesIn(path: string): string[];
}
