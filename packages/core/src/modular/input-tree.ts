import { haveSameContent, LIMITS, type ManifestEntry, parentsOf } from '@intertie/protocol';
import type { FeedFailure } from './feeding.ts';

interface Claim {
  entry: ManifestEntry;
  /** Who brought it, in words. */
  source: string;
}

/** Inputs from several sources in one directory. The same file may come twice, but no two may share a path. */
export class InputTree {
  readonly #claims = new Map<string, Claim>();

  /** A task's own tree lies over the `shared` one, and repeats nothing of it. */
  constructor(private readonly shared?: InputTree) {}

  get entries(): ManifestEntry[] {
    return [...this.#claims.values()].map(({ entry }) => entry);
  }

  add(entries: readonly ManifestEntry[], source: string): FeedFailure | undefined {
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

  #claim(entry: ManifestEntry, source: string): FeedFailure | undefined {
    const { path } = entry;
    const first = this.#find(path);
    if (first) {
      if (haveSameContent(first.entry, entry)) return undefined;
      return {
        cause: 'input-clash',
        detail: `${JSON.stringify(path)} differs between ${first.source} and ${source}`,
      };
    }
    if (this.#claims.size >= LIMITS.filesPerSet)
      return {
        cause: 'inputs-too-large',
        detail: `with ${source}, over ${LIMITS.filesPerSet} files and directories`,
      };
    this.#claims.set(path, { entry, source });
    return undefined;
  }
}
