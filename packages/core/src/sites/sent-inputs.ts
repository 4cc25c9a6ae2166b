import { contentHashOf, type FileSet, type SiteId } from '@intertie/protocol';

/** Hosts cache inputs across jobs. This many of the latest sets are assumed to be still there. */
const REMEMBERED_PER_SITE = 64;

/** Remembers which shared inputs each peer has or is fetching, since further tasks then need no transfer. */
export class SentInputs {
  /** Each site's list has the latest set first. */
  readonly #bySite = new Map<SiteId, FileSet[]>();

  /** True for a job with no shared inputs. */
  areAt(site: SiteId, inputs: FileSet | undefined): boolean {
    return !inputs || (this.#bySite.get(site)?.some((known) => isSameSet(known, inputs)) ?? false);
  }

  add(site: SiteId, inputs: FileSet | undefined): void {
    if (!inputs || this.areAt(site, inputs)) return;
    this.#bySite.set(site, [inputs, ...(this.#bySite.get(site) ?? [])].slice(0, REMEMBERED_PER_SITE));
  }

  remove(site: SiteId, inputs: FileSet | undefined): void {
    this.#bySite.set(site, this.#bySite.get(site)?.filter((known) => !isSameSet(known, inputs)) ?? []);
  }

  forget(site: SiteId): void {
    this.#bySite.delete(site);
  }
}

export function isSameSet(a: FileSet, b: FileSet | undefined): boolean {
  return a.bytes === b?.bytes && contentHashOf(a) === contentHashOf(b);
}
