import type { SiteId } from '@intertie/protocol';
import { memoize } from 'es-toolkit';

/** Counts the bytes of files that were sent to and received from each site since this daemon started. */
export class TrafficCounters {
  readonly with = memoize((_site: SiteId) => ({ bytesSent: 0, bytesReceived: 0 }));

  readonly countSent = (site: SiteId, bytes: number): void => {
    this.with(site).bytesSent += bytes;
  };
}
