import { haveSameContent, isDirectory, LIMITS, type ManifestEntry, parentsOf } from '@intertie/protocol';
import type { FeedFailure } from '../jobs/feeding.ts';

/** Who brought some inputs. */
export interface InputSource {
  /** In words. */
  label: string;
  /** The module that made them, and those whose outputs it was given. Absent for what the user sent. */
  module?: { name: string; after: readonly string[] };
}

interface Claim {
  entry: ManifestEntry;
  source: InputSource;
}

/** Whether a claim would have overwritten the file of `earlier`, had all the modules run in one directory. */
function overwrites({ entry, source: { module } }: Claim, earlier: Claim): boolean {
  if (!module || isDirectory(entry) || isDirectory(earlier.entry)) return false;
  return !earlier.source.module || module.after.includes(earlier.source.module.name);
}

/** Inputs from several sources in one directory. Of two files under one path the later stands, if either is later. */
export class InputTree {
  readonly #claims = new Map<string, Claim>();

  /** A task's own tree lies over the `shared` one, and repeats nothing of it. */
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
      // One task cannot have its own version of a shared input.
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
