import type { Blob } from '@intertie/protocol';
import type { SnapshotEntry } from '../snapshot/snapshot.ts';

export interface HomeEntry extends Pick<SnapshotEntry, 'type' | 'bytes' | 'version' | 'link'> {
  /** With the sticky bit. */
  mode: number;
  isUsers: boolean;
  hasOtherNames: boolean;
}

export type Permission = 'read' | 'write' | 'execute';

/** Home's files as the user sees them now. Every path is real, but for its last part, which is not followed. */
export interface HomeFiles {
  /** Undefined if there is none, or if the user may not look. */
  entryAt(path: string): HomeEntry | undefined;
  /** The type of each entry by its name. Undefined if the user may not list the directory. */
  listingOf(path: string): Map<string, HomeEntry['type']> | undefined;
  permits(path: string, permission: Permission): boolean;
  hasContent(path: string, content: Blob): boolean;
  /** What the kernel opens in order to run the file: a script's interpreter, or a program's loader. */
  interpreterOf(path: string): string | undefined;
  /** The first path with an ACL or a group that a new file in its `dir` would not get. */
  firstWithOwnRights(entries: { path: string; dir: string }[]): string | undefined;
  /** Whether it was last changed while another job of the user ran or was delivered. */
  isFromOtherJob(path: string): boolean;
}

/** The interpreter that the first line of a script names. */
export function interpreterIn(script: string): string | undefined {
  return /^#![ \t]*([^ \t\n\0]+)/.exec(script)?.[1];
}
