// These helpers stand apart from the schemas, so that the commands that must start quickly can use them without zod.

/** The fields of a `ManifestEntry` that say what it is. */
export interface Entry {
  path: string;
  content?: { hash: string };
  link?: string;
  hardLink?: string;
  unsentBytes?: number;
  unlisted?: boolean;
}

/** A hash that is equal for two trees that differ only in their times and permission bits. */
export function contentHashOf(set: { contentHash?: string; manifest: { hash: string } }): string {
  return set.contentHash ?? set.manifest.hash;
}

export function isDirectory({ content, link, unsentBytes }: Entry): boolean {
  return content === undefined && link === undefined && unsentBytes === undefined;
}

/** Whether an entry shows less than its origin has. Only a traced task may get one, since its trace tells if that mattered. */
export function isPartial({ unsentBytes, unlisted }: Entry): boolean {
  return unsentBytes !== undefined || unlisted === true;
}

/** Whether two entries are the same bytes, the same link, or both directories. */
export function haveSameContent(a: Entry, b: Entry): boolean {
  return a.content?.hash === b.content?.hash && a.link === b.link;
}
