import type { SiteId } from '@intertie/protocol';

export interface FileBytes {
  bytesSent: number;
  bytesReceived: number;
}

/** The file contents that have crossed to and from each site, since this daemon started. */
export class TrafficCounters {
  readonly #bySite = new Map<SiteId, FileBytes>();

  with(site: SiteId): FileBytes {
    const bytes = this.#bySite.get(site) ?? { bytesSent: 0, bytesReceived: 0 };
    this.#bySite.set(site, bytes);
    return bytes;
  }
}
