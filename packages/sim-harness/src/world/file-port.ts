import { type AttemptKey, type Event, type Gateway, isMeasurable, type Transfer } from '@intertie/core';
import type { FileSet, SiteId } from '@intertie/protocol';
import { sum, sumBy } from 'es-toolkit';
import type { CacheItem, FileCache } from './file-cache.ts';

/** A daemon measures its link this soon after a transfer begins. */
const FIRST_MEASUREMENT_MS = 5_000;

/** What the port uses of its site and of the world around it. */
export interface FilePortContext {
  self: SiteId;
  after(delayMs: number, action: () => void): void;
  cacheFor(origin: SiteId): FileCache;
  guestInputs: Gateway['fileAccess']['guestInputs'];
  dispatch(site: SiteId, event: Event): void;
}

export function cacheItemOf({ manifest, bytes }: FileSet): CacheItem {
  return { id: manifest.hash, bytes };
}

/** Fetches a simulated gateway's inputs into its caches. Manifests and results take no time. */
export class FilePort {
  readonly #transfers = new Map<AttemptKey, { cache: FileCache; items: CacheItem[] }>();

  constructor(private readonly context: FilePortContext) {}

  fetch({ key, from, fileRefs, purpose, checkOnly }: Transfer): void {
    const { context } = this;
    const cache = context.cacheFor(from);
    const wanted = purpose === 'inputs' ? fileRefs.sets.map(cacheItemOf) : [];
    const missingBytes = wanted.map((item) => cache.missingBytes(item));
    const items = checkOnly ? [] : wanted;
    const tookMs = sumBy(items, (item) => cache.fetch(item, () => this.#inUse(from)));
    this.#transfers.set(key, { cache, items });

    const ms = Math.min(tookMs, FIRST_MEASUREMENT_MS);
    const bytes = tookMs > 0 ? (sum(missingBytes) * ms) / tookMs : 0;
    if (isMeasurable(bytes, ms))
      context.after(ms, () => context.dispatch(from, { kind: 'sent', to: context.self, bytes, ms }));
    context.after(tookMs, () => {
      if (this.#transfers.delete(key))
        context.dispatch(context.self, { kind: 'fetched', key, missingBytes: checkOnly ? missingBytes : [] });
    });
  }

  abandon(key: AttemptKey): void {
    const transfer = this.#transfers.get(key);
    this.#transfers.delete(key);
    for (const item of transfer?.items ?? []) transfer?.cache.abandon(item);
  }

  #inUse(from: SiteId): Set<string> {
    const inputs = this.context.guestInputs().filter(({ origin }) => origin === from);
    return new Set(inputs.flatMap(({ fileRefs }) => fileRefs.sets.map((set) => cacheItemOf(set).id)));
  }
}
