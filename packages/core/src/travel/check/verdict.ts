import type { Blob } from '@intertie/protocol';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { Lessons } from '../snapshot/snapshot.ts';

/** One effect of an accepted copy, at a real path that may be written. Times are by the host's clock. */
export type Change = { path: string } & (
  | {
      kind: 'file';
      content: Blob;
      mode: number;
      mtimeUs: number;
      /** The copy chose its mode. Otherwise a default ACL decides, as it would at home. */
      isModeSet?: boolean;
      /** It was truncated and not replaced, so it keeps its group and ACL. */
      isRewritten?: boolean;
      /** It is new and was only appended to, so it is added to a file that another job begins at the last moment. */
      isAppended?: boolean;
    }
  | { kind: 'hard-link'; target: string }
  | { kind: 'link'; target: string; mtimeUs: number }
  /** It is made if home lacks it. `mode` is absent if the copy did not choose it. */
  | { kind: 'directory'; mode?: number; mtimeUs: number }
  /** An entry that stays, with another mode or time. */
  | { kind: 'attributes'; mode: number; mtimeUs: number }
  | { kind: 'removal' }
);

/** What must still hold at home when the changes are made. The Slurm job checks these once more, in shell. */
export type Precondition = { path: string } & (
  | { kind: 'absent' }
  | { kind: 'directory' }
  | { kind: 'absent-or-directory' }
  /** A file or link whose `SnapshotEntry.version` is this. */
  | { kind: 'unchanged'; version: string }
  /** A directory that holds exactly these names, as one that is removed must. */
  | { kind: 'names'; names: string[] }
);

export interface AcceptedCopy {
  changes: Change[];
  preconditions: Precondition[];
  /** Absent where the copy printed nothing. */
  logs: { stdout?: Blob; stderr?: Blob };
  /** When it ran, by the host's clock. */
  startedUs: number;
  endedUs: number;
}

export type CopyVerdict = { lessons: Lessons } & (
  | { kind: 'accepted'; copy: AcceptedCopy }
  /** `mayRetry` means that another copy, on a new snapshot, may well be accepted. */
  | { kind: 'dropped'; reason: HomeReason; mayRetry: boolean }
);
