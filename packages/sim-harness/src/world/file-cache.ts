/** A set of files, as a simulated cache knows it. Different sets share no files. */
export interface CacheItem {
  id: string;
  bytes: number;
}

interface Entry {
  bytes: number;
  /** What was missing when the download began or stopped. */
  missingBytes: number;
  download?: { fromMs: number; untilMs: number; readers: number };
}

/** One site's cache of one origin's sets, and the link that fills it. The least recently used set is evicted first. */
export class FileCache {
  readonly #entries = new Map<string, Entry>();
  #bytes = 0;

  constructor(
    private readonly time: { readonly nowMs: number },
    private readonly limitBytes: number,
    private readonly bytesPerSecond: number,
    /** Called with the size of each new download, and with minus what is left of one that is given up. */
    private readonly onTraffic: (bytes: number) => void = () => undefined,
  ) {}

  missingBytes({ id, bytes }: CacheItem): number {
    const entry = this.#entries.get(id);
    if (!entry?.download) return entry?.missingBytes ?? bytes;
    const { fromMs, untilMs } = entry.download;
    const leftMs = untilMs - this.time.nowMs;
    return leftMs <= 0 ? 0 : Math.ceil((entry.missingBytes * leftMs) / (untilMs - fromMs));
  }

  transferMs(bytes: number): number {
    return Math.ceil((1000 * bytes) / this.bytesPerSecond);
  }

  /** Starts or joins the set's download, and returns how long it has left. `inUse` names the sets that must stay. */
  fetch(item: CacheItem, inUse: () => ReadonlySet<string> = () => new Set()): number {
    const { nowMs } = this.time;
    const known = this.#entries.get(item.id);
    const entry = known ?? { bytes: item.bytes, missingBytes: item.bytes };
    if (!entry.download) {
      entry.download = { fromMs: nowMs, untilMs: nowMs + this.transferMs(entry.missingBytes), readers: 0 };
      this.onTraffic(entry.missingBytes);
    }
    entry.download.readers++;
    this.#entries.delete(item.id);
    if (!known) this.#bytes += item.bytes;
    if (this.#bytes > this.limitBytes) this.#evict(inUse());
    this.#entries.set(item.id, entry);
    return Math.max(0, entry.download.untilMs - nowMs);
  }

  /** The download stops if nobody else waits for it, and what has arrived is kept. */
  abandon(item: CacheItem): void {
    const entry = this.#entries.get(item.id);
    if (!entry?.download || --entry.download.readers > 0) return;
    entry.missingBytes = this.missingBytes(item);
    entry.download = undefined;
    this.onTraffic(-entry.missingBytes);
  }

  #evict(inUse: ReadonlySet<string>): void {
    for (const [id, { bytes, download }] of this.#entries) {
      if (this.#bytes <= this.limitBytes) return;
      if (inUse.has(id) || (download && download.untilMs > this.time.nowMs)) continue;
      this.#entries.delete(id);
      this.#bytes -= bytes;
    }
  }
}
