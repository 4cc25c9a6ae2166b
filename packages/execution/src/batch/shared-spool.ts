import type { AttemptKey, BatchSpool, JobHandle, Launch } from '@intertie/core';
import { DiskUsageReader } from '@intertie/files';
import type { Attempts } from '../attempt/attempts.ts';
import { GuestDiskMonitor } from '../attempt/guest-disk-monitor.ts';
import type { BackendOptions } from '../backend/site-backend.ts';
import { BatchAttempt } from './batch-attempt.ts';
import type { BatchSystem } from './batch-system.ts';
import type { ClusterClient } from './cluster-client.ts';
import type { Notifications } from './notifications.ts';

const POLL_MS = 200;

/** The spool that the gateway shares with the nodes. It is polled, because their writes raise no events here. */
export class SharedSpool implements BatchSpool {
  readonly #disk: GuestDiskMonitor;
  readonly #diskUsage: DiskUsageReader;

  constructor(
    private readonly site: BackendOptions,
    private readonly system: BatchSystem,
    private readonly cluster: ClusterClient,
    private readonly attempts: Attempts,
    private readonly notifications: Notifications,
  ) {
    this.#disk = new GuestDiskMonitor(site.spoolDir);
    this.#diskUsage = new DiskUsageReader(site.spoolDir);
  }

  remove = (key: AttemptKey): void => this.attempts.remove(key);
  removeStrays = (wanted: AttemptKey[]): AttemptKey[] => this.attempts.removeStrays(wanted);

  add(launch: Launch): JobHandle {
    const { config, nameOf, log } = this.site;
    const owner = `${launch.owner}@${launch.guest ? nameOf(launch.supplier) : config.name}`;
    const notifyPath = this.notifications.pathOf(launch.key);
    return new BatchAttempt(
      this.attempts.add(launch),
      owner,
      notifyPath,
      this.system,
      this.cluster,
      this.#disk,
      log,
    );
  }

  watch(jobs: ReadonlyMap<AttemptKey, unknown>, onNews: (keys: AttemptKey[]) => void): void {
    const { closed } = this.attempts;
    const timer = setTimeout(async () => {
      void this.#checkDisk();
      try {
        const keys = jobs.size > 0 ? await this.notifications.take(jobs) : [];
        if (!closed.aborted) onNews(keys);
      } catch (error) {
        this.site.log.error({ error: (error as Error).message }, 'the spool cannot be read');
      }
      if (!closed.aborted) timer.refresh();
    }, POLL_MS);
    closed.addEventListener('abort', () => clearTimeout(timer));
  }

  async #checkDisk(): Promise<void> {
    const space = this.#disk.hasGuests ? await this.#diskUsage.read() : undefined;
    if (space && !this.attempts.closed.aborted) await this.#disk.check(space.usable);
  }
}
