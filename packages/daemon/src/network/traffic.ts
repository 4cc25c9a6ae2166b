import type { SiteId } from '@intertie/protocol';

export interface FileBytes {
  bytesSent: number;
  bytesReceived: number;
}

/** Counts the bytes of files that were sent to and received from each site since this daemon started. */
export class TrafficCounters {
  readonly #bySite = new Map<SiteId, FileBytes>();

  readonly countSent = (site: SiteId, bytes: number): void => {
    this.with(site).bytesSent += bytes;
  };

  with(site: SiteId): FileBytes {
    const bytes = this.#bySite.get(site) ?? { bytesSent: 0, bytesReceived: 0 };
    this.#bySite.set(site, bytes);
    return bytes;
  }
}
