import { statfs } from 'node:fs/promises';
import { DAY_MS, diskLevelOf, type FileRefs } from '@intertie/core';
import { type BlobStores, InputCache, type ManifestCache, spaceOf, type TreeCache } from '@intertie/files';
import type { Outcome, SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';

const CACHE_RETENTION_MS = 7 * DAY_MS;
const CACHE_SWEEP_MS = 300_000;
const DISK_CHECK_MS = 1_000;

export interface WorkerStorageOptions {
  dir: string;
  gateway: SiteId;
  cacheBytes: number;
  log: Logger;
}

/** A worker's blob stores and its cache of inputs, which shrinks when the disk fills up. */
export class WorkerStorage {
  readonly cache: InputCache;
  readonly #timers: NodeJS.Timeout[] = [];
  isFull = false;

  constructor(
    private readonly options: WorkerStorageOptions,
    readonly blobStores: BlobStores,
    readonly manifests: ManifestCache,
    readonly trees: TreeCache,
    inputsInUse: () => FileRefs[],
  ) {
    const limits = { retentionMs: CACHE_RETENTION_MS, bytesFor: () => options.cacheBytes };
    this.cache = new InputCache(blobStores, manifests, trees, limits, () =>
      inputsInUse().map((fileRefs) => ({ origin: options.gateway, fileRefs })),
    );
    blobStores.space.addReclaimer((bytes) => this.cache.free(bytes));
  }

  async start(): Promise<void> {
    await this.#checkDisk();
    this.#timers.push(
      setInterval(() => this.#inBackground(this.cache.sweep()), CACHE_SWEEP_MS),
      setInterval(() => this.#inBackground(this.#checkDisk()), DISK_CHECK_MS),
    );
  }

  /** Frees space if the task ended for lack of it. */
  onEnded(outcome: Outcome): void {
    this.#inBackground(this.blobStores.space.onEnded(outcome));
  }

  close(): void {
    for (const timer of this.#timers) clearInterval(timer);
  }

  async #checkDisk(): Promise<void> {
    const space = spaceOf(await statfs(this.options.dir));
    this.isFull = diskLevelOf(space) === 'full';
    await this.cache.fit(space, await this.cache.bytes());
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((err) => this.options.log.error({ err }, 'the input cache could not be swept'));
  }
}
