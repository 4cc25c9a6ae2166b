import { escapeGlob, haveSameContent, LIMITS, type ManifestEntry, type SiteId } from '@intertie/protocol';
import { getOrCreate } from '../util/collections.ts';
import { MAX_EARLIER_PATHS, targetOf } from './earlier-outputs.ts';
import { FeedError, type TaskPatterns } from './input-refresh.ts';
import type { InputSource } from './input-tree.ts';
import { PathIndex } from './path-index.ts';

export interface TakenOutput {
  entry: ManifestEntry;
  source: InputSource;
  /** The site whose results hold the file. */
  site: SiteId;
}

/** The outputs of a job that is named with --from-job. It decides which of them each task of the later job gets. */
export class TakenOutputs {
  readonly #byPath = new Map<string, TakenOutput[]>();

  /** The modules of a modular job are added in their order. */
  add(entries: readonly ManifestEntry[], source: InputSource, site: SiteId): void {
    for (const entry of entries) {
      const known = getOrCreate(this.#byPath, entry.path, () => []);
      const replaced = source.module?.after ?? [];
      const others = known.filter((each) => !replaced.includes(each.source.module?.name ?? ''));
      // Two different versions are enough to report a clash.
      const isNew = others.length < 2 && !others.some((each) => haveSameContent(each.entry, entry));
      this.#byPath.set(entry.path, isNew ? [...others, { entry, source, site }] : others);
    }
    if (this.#byPath.size > MAX_EARLIER_PATHS)
      throw new FeedError({
        cause: 'inputs-too-large',
        detail: `with ${source.label}, over ${MAX_EARLIER_PATHS} outputs`,
      });
  }

  /** Every task gets all the outputs, unless a task's own pattern matches one. Then they get only what --in names. */
  select(patterns: TaskPatterns): { shared: TakenOutput[]; byTask: TakenOutput[][] } {
    const index = new PathIndex(this.#byPath.keys());
    let selected = 0;
    const matching = (globs: readonly string[]): Set<string> => {
      const paths = new Set(globs.flatMap((glob) => index.matching(glob)));
      // The set grows as it is walked, since a link is of no use without its target.
      for (const path of paths) {
        const link = this.#byPath.get(path)?.[0]?.entry.link;
        if (link !== undefined)
          for (const target of index.matching(escapeGlob(targetOf(path, link)))) paths.add(target);
      }
      selected += paths.size;
      if (selected > MAX_EARLIER_PATHS)
        throw new FeedError({
          cause: 'inputs-too-large',
          detail: `its tasks have over ${LIMITS.ownInputFiles} inputs of their own`,
        });
      return paths;
    };
    const outputsAt = (paths: Iterable<string>): TakenOutput[] =>
      [...paths].flatMap((path) => this.#byPath.get(path) ?? []);
    const named = matching(patterns.shared);
    const byTask = patterns.byTask.map((own) => outputsAt(matching(own)));
    if (byTask.some((own) => own.length > 0)) return { shared: outputsAt(named), byTask };
    // Once the user has named the outputs that matter, a file such as a log that differs between tasks is left out.
    const isWanted = ([path, versions]: [string, TakenOutput[]]): boolean =>
      versions.length === 1 || named.size === 0 || named.has(path);
    return { shared: [...this.#byPath].filter(isWanted).flatMap(([, versions]) => versions), byTask };
  }
}
