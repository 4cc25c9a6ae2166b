import { setImmediate } from 'node:timers/promises';
import { errorCode, SMALL_FILE_BYTES } from '@intertie/common';
import type { AttemptKey, SetRef, Transfer } from '@intertie/core';
import { type Blob, MalformedError } from '@intertie/protocol';
import { partition } from 'es-toolkit';
import pRetry from 'p-retry';
import type { Logger } from 'pino';
import { type BlobStore, CHECKS_PER_TURN, CorruptError } from '../blobs/blob-store.ts';
import type { BlobStores } from '../blobs/blob-stores.ts';
import type { ManifestCache } from '../blobs/manifests.ts';
import type { InputCache } from '../cache/input-cache.ts';
import { outputsProblem } from '../outputs/check-returned.ts';
import { isDiskError, NoRoomError } from '../space/free-space.ts';
import type { FileOwner } from '../space/spool-space.ts';
import { Downloader } from './downloader.ts';
import { type FileSource, RefusedError, StalledError } from './file-source.ts';
import { TreeFetcher } from './tree-fetcher.ts';

const RETRY = { retries: Number.POSITIVE_INFINITY, minTimeout: 100, maxTimeout: 5_000 };
/** A transfer survives one stall, but a peer that never sends an attempt's files must not keep the task for ever. */
const MAX_STALLS = 2;
/** These tries take about six seconds, in which other guests often free some disk space. */
const MAX_TRIES_WITHOUT_ROOM = 7;

/** The start of the problem that is reported when a guest's files do not fit on the disk. */
export const NO_ROOM = 'there is no room for its files';

/** A transfer between a gateway and one of its workers sets `withinPool`, to name the blob store to fill. */
type FetchRequest = Transfer & { withinPool?: { blobStore: BlobStore; whose: FileOwner } };

/** The answer to a `checkOnly` transfer, which has a size for each set. Other transfers have none. */
type MissingBytes = number[] | undefined;

/** Fetches all of an attempt's inputs or results from a peer, and retries until it succeeds or cannot succeed. */
export class Fetcher {
  readonly #transfers = new Map<AttemptKey, AbortController>();
  readonly #downloader: Downloader;
  readonly #trees: TreeFetcher | undefined;

  constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    /** A fetcher of results alone has no cache. */
    private readonly cache: InputCache | undefined,
    source: Pick<FileSource, 'get'>,
    private readonly onFetched: (key: AttemptKey, problem?: string, missingBytes?: number[]) => void,
    private readonly log: Logger,
  ) {
    this.#downloader = new Downloader(source, blobStores.space);
    this.#trees = cache && new TreeFetcher(this.#downloader, manifests, cache);
  }

  fetch(transfer: FetchRequest): void {
    const { key } = transfer;
    if (this.#transfers.has(key)) return;
    const controller = new AbortController();
    this.#transfers.set(key, controller);
    void this.#fetchWithRetries(transfer, controller.signal).then((result) => {
      if (controller.signal.aborted) return;
      this.#transfers.delete(key);
      if (Array.isArray(result)) this.onFetched(key, undefined, result);
      else this.onFetched(key, result);
    });
  }

  abandon(key: AttemptKey): void {
    this.#transfers.get(key)?.abort();
    this.#transfers.delete(key);
  }

  stop(): void {
    for (const key of this.#transfers.keys()) this.abandon(key);
  }

  /** Resolves to the problem if there is one that a retry cannot mend. */
  #fetchWithRetries(transfer: FetchRequest, signal: AbortSignal): Promise<string | MissingBytes> {
    let stalls = 0;
    const problemIfFinal = (error: Error, tries: number): string | undefined => {
      const { message } = error;
      if ([RefusedError, CorruptError, MalformedError].some((kind) => error instanceof kind)) return message;
      if (error instanceof StalledError && ++stalls === MAX_STALLS) return message;
      this.log[isDiskError(error) ? 'error' : 'debug'](
        { attempt: transfer.key, error: message },
        'transfer interrupted',
      );
      // A guest can go to another site, but our own task's result is safest where it is until this disk works again.
      const isInputs = transfer.purpose === 'inputs';
      if (error instanceof NoRoomError) {
        const mayGiveUp = isInputs || ownerOf(transfer) === 'guests';
        if (mayGiveUp && tries >= MAX_TRIES_WITHOUT_ROOM) return `${NO_ROOM}: ${message}`;
      } else if (isDiskError(error) && isInputs) return `the site's disk failed (${errorCode(error)})`;
      // This is a new error because p-retry would not retry a TypeError.
      throw new Error('the transfer was interrupted', { cause: error });
    };
    const tryOnce = (tries: number): Promise<string | MissingBytes> =>
      this.#fetchOnce(transfer, signal).catch((error) => problemIfFinal(error, tries));
    // The retries end with an error only when the transfer is abandoned.
    return pRetry(tryOnce, { ...RETRY, signal }).catch(() => undefined);
  }

  async #fetchOnce(transfer: FetchRequest, signal: AbortSignal): Promise<MissingBytes> {
    const { key, from, purpose, fileRefs, withinPool } = transfer;
    const blobStore =
      withinPool?.blobStore ??
      (purpose === 'inputs'
        ? this.blobStores.inputs({ kind: 'site', site: from })
        : this.blobStores.results(from, key));
    const attempt = { attempt: transfer.attempt, ...(withinPool && { key }) };
    const request = { from, attempt, blobStore, owner: ownerOf(transfer), signal };
    const download = (blobs: Blob[]): Promise<void> => {
      if (purpose === 'inputs') for (const { hash } of blobs) this.cache?.noteUse(blobStore.pathOf(hash));
      return this.#downloader.ensure(request, blobs);
    };
    if (transfer.checkOnly) {
      await download(fileRefs.sets.map((set) => set.manifest));
      const missing: number[] = [];
      for (const set of fileRefs.sets) missing.push(await this.#missingBytes(blobStore, set, signal));
      return missing;
    }
    const [trees, sets] = partition(fileRefs.sets, ({ isTree = false }) => isTree);
    await download([...sets.map((set) => set.manifest), ...fileRefs.blobs]);
    for (const set of sets) {
      const { blobs, entries } = await this.manifests.read(blobStore, set);
      const problem = transfer.asked && outputsProblem(entries, transfer.asked);
      if (problem) throw new CorruptError(problem);
      await download([...blobs.values()]);
    }
    for (const tree of trees) await this.#trees?.ensure(request, tree);
    if (purpose === 'results') await blobStore.sync();
    return undefined;
  }

  /** Only the origin's own blob store is looked at, so the answer says nothing of any other supplier's files. */
  async #missingBytes(blobStore: BlobStore, set: SetRef, signal: AbortSignal): Promise<number> {
    const trees = this.cache?.trees;
    if (set.isTree && trees?.use(trees.nameOf(blobStore, set))) return 0;
    let bytes = 0;
    let checked = 0;
    for (const blob of (await this.manifests.blobsOf(blobStore, set)).values()) {
      if (++checked % CHECKS_PER_TURN === 0) await setImmediate(undefined, { signal });
      if (await blobStore.has(blob)) continue;
      bytes += blob.bytes - (blob.bytes > SMALL_FILE_BYTES ? await blobStore.partialBytes(blob) : 0);
    }
    return bytes;
  }
}

function ownerOf({ withinPool, purpose }: FetchRequest): FileOwner {
  return withinPool?.whose ?? (purpose === 'inputs' ? 'guests' : 'own');
}
