import { haveSameContent, isDirectory, LIMITS, type ManifestEntry, parentsOf } from '@intertie/protocol';
import type { FeedFailure } from '../jobs/feeding.ts';
import type { JobId } from '../jobs/job.ts';

export interface InputSource {
  /** The source's name in error messages. */
  label: string;
  /** The module or job that made the inputs, and those that it came after. Absent for the user's own files. */
  module?: { name: string; after: readonly string[] };
  /** A file of the user's own that was changed after this time may be newer than the source's, and is not replaced. */
  editedAfter?: number;
}

/** The name of a job among the modules of `InputSource`. No module can have it. */
export function sourceNameOf(job: JobId): string {
  return `job ${job}`;
}

interface Claim {
  entry: ManifestEntry;
  source: InputSource;
}

/** Whether a claim would have overwritten `earlier`, if all the modules had run in one directory. */
function overwrites({ entry, source: { module, editedAfter = Infinity } }: Claim, earlier: Claim): boolean {
  if (!module || isDirectory(entry) || isDirectory(earlier.entry)) return false;
  if (!earlier.source.module) return (earlier.entry.mtimeUs ?? 0) / 1000 <= editedAfter;
  return module.after.includes(earlier.source.module.name);
}

/** Merges inputs from several sources. Two different files at one path clash, unless one overwrites the other. */
export class InputTree {
  readonly #claims = new Map<string, Claim>();

  /** A task's own tree is laid over the `shared` tree, and does not repeat its entries. */
  constructor(private readonly shared?: InputTree) {}

  get entries(): ManifestEntry[] {
    return [...this.#claims.values()].map(({ entry }) => entry);
  }

  add(entries: readonly ManifestEntry[], source: InputSource): FeedFailure | undefined {
    for (const given of entries) {
      const parents = parentsOf(given.path).map((path) => ({ path, executable: false }));
      for (const entry of [...parents, given]) {
        const failure = this.#claim(entry, source);
        if (failure) return failure;
      }
    }
    return undefined;
  }

  #find(path: string): Claim | undefined {
    return this.#claims.get(path) ?? (this.shared ? this.shared.#find(path) : undefined);
  }

  #claim(entry: ManifestEntry, source: InputSource): FeedFailure | undefined {
    const { path } = entry;
    const first = this.#find(path);
    if (first) {
      const claim = { entry, source };
      // A task cannot have its own version of a shared input.
      if (overwrites(claim, first) && this.#claims.has(path)) {
        this.#claims.set(path, claim);
        return undefined;
      }
      if (overwrites(first, claim) || haveSameContent(first.entry, entry)) return undefined;
      return {
        cause: 'input-clash',
        detail: `${JSON.stringify(path)} differs between ${first.source.label} and ${source.label}`,
      };
    }
    if (this.#claims.size >= LIMITS.filesPerSet)
      return {
        cause: 'inputs-too-large',
        detail: `with ${source.label}, over ${LIMITS.filesPerSet} files and directories`,
      };
    this.#claims.set(path, { entry, source });
    return undefined;
  }
}
