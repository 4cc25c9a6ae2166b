// These helpers stand apart from the schemas, so that the commands that must start quickly can use them without zod.
import type { FileSet, ManifestEntry } from './messages/files.ts';

/** A hash that is equal for two trees that differ only in their times and permission bits. */
export function contentHashOf({ contentHash, manifest }: FileSet): string {
  return contentHash ?? manifest.hash;
}

export function isDirectory({ content, link }: ManifestEntry): boolean {
  return content === undefined && link === undefined;
}

/** Whether two entries are the same bytes, the same link, or both directories. */
export function haveSameContent(a: ManifestEntry, b: ManifestEntry): boolean {
  return a.content?.hash === b.content?.hash && a.link === b.link;
}
