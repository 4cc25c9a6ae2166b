import { sumBy } from 'es-toolkit';

/** A file or a whole tree in a cache. */
export interface CacheItem {
  bytes: number;
  usedAtMs: number;
  isInUse: boolean;
}

export interface CacheBounds {
  maxBytes: number;
  /** An item that was last used before this time goes even if there is room for it. */
  expiredBeforeMs: number;
}

/** What to remove from a cache, least recently used first. What is in use stays, even if the cache is then too large. */
export function chooseEvictions<Item extends CacheItem>(
  items: readonly Item[],
  { maxBytes, expiredBeforeMs }: CacheBounds,
): Item[] {
  let heldBytes = sumBy(items, ({ bytes }) => bytes);
  const chosen: Item[] = [];
  for (const item of items.filter(({ isInUse }) => !isInUse).sort((a, b) => a.usedAtMs - b.usedAtMs)) {
    if (heldBytes <= maxBytes && item.usedAtMs >= expiredBeforeMs) break;
    chosen.push(item);
    heldBytes -= item.bytes;
  }
  return chosen;
}
