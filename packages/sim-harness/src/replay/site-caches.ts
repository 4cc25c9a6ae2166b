import type { Job } from '../scenario/jobs.ts';
import type { Site } from '../scenario/model.ts';
import { FileCache } from '../world/file-cache.ts';

/** What each site holds of each other site's files, under every policy alike. */
export class SiteCaches {
  readonly #byHost = new Map<Site, Map<Site, FileCache>>();

  constructor(
    private readonly time: { readonly nowMs: number },
    private readonly onTraffic: (bytes: number) => void,
  ) {}

  /** Transfers run at the slower end's bandwidth, and do not slow each other down. */
  at(host: Site, origin: Site): FileCache {
    const caches = this.#byHost.get(host) ?? new Map<Site, FileCache>();
    const bandwidth = Math.min(host.bandwidth, origin.bandwidth);
    const cache = caches.get(origin) ?? new FileCache(this.time, host.cache, bandwidth, this.onTraffic);
    this.#byHost.set(host, caches.set(origin, cache));
    return cache;
  }

  /** How long the job's files would take to reach the site. */
  stagingMs({ home, inputBytes, dataset }: Job, host: Site): number {
    if (host === home || (inputBytes === 0 && !dataset)) return 0;
    const cache = this.at(host, home);
    return cache.transferMs(inputBytes) + (dataset ? cache.transferMs(cache.missingBytes(dataset)) : 0);
  }

  /** Sends the job's files, as the rival policies do at its start, and returns how long that takes. */
  stage(job: Job, host: Site): number {
    const stagingMs = this.stagingMs(job, host);
    if (host === job.home) return stagingMs;
    this.onTraffic(job.inputBytes);
    if (job.dataset) this.at(host, job.home).fetch(job.dataset);
    return stagingMs;
  }
}
