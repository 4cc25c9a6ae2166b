import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, SMALL_FILE_BYTES } from '@intertie/common';
import type { AttemptKey, Transfer } from '@intertie/core';
import { type Blob, LIMITS, MalformedError } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { type BlobStore, CorruptError } from '../blobs/blob-store.ts';
import type { BlobStores } from '../blobs/blob-stores.ts';
import type { ManifestCache } from '../blobs/manifests.ts';
import { outputsProblem } from '../outputs/collect.ts';
import { NoRoomError } from '../space/free-space.ts';
import type { Whose } from '../space/spool-space.ts';
import { type FileSource, RefusedError, StalledError, type Want } from './file-source.ts';
import type { InputCache } from './input-cache.ts';

const RETRY = { firstMs: 100, maxMs: 5_000 };
/** Once may be a hiccup. A peer that answers for an attempt but never sends its files must not keep it for good. */
const MAX_STALLS = 2;
const SMALL_FILES_AT_ONCE = 32;
/** Checking a file this large can take long, and a sender with more to send would take that for a stall. */
const LAST_IN_REQUEST_FROM_BYTES = 2 ** 28;
const LOCAL_FAULTS = ['ENOSPC', 'EDQUOT', 'EFBIG', 'EACCES', 'EROFS', 'EIO'];

/** How the problem begins where a guest's files do not fit. */
export const NO_ROOM = 'there is no room for its files';

/** A transfer between a gateway and one of its workers, which names the shelf to fill. */
export type Delivery = Transfer & { withinPool?: { blobStore: BlobStore; whose: Whose } };

/** Brings an attempt's inputs or results from a peer: each blob once, resumed after a cut, and checked. */
export class Fetcher {
  readonly #transfers = new Map<AttemptKey, AbortController>();
  /** By path. Each settles, either way, when its download is over. */
  readonly #downloads = new Map<string, Promise<unknown>>();

  constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly cache: Pick<InputCache, 'noteUse'>,
    private readonly source: Pick<FileSource, 'get'>,
    private readonly onFetched: (key: AttemptKey, problem?: string) => void,
    private readonly log: Logger,
  ) {}

  fetch(transfer: Delivery): void {
    const { key } = transfer;
    if (this.#transfers.has(key)) return;
    const controller = new AbortController();
    this.#transfers.set(key, controller);
    void this.#persist(transfer, controller.signal).then((problem) => {
      if (controller.signal.aborted) return;
      this.#transfers.delete(key);
      this.onFetched(key, problem);
    });
  }

  abandon(key: AttemptKey): void {
    this.#transfers.get(key)?.abort();
    this.#transfers.delete(key);
  }

  stop(): void {
    for (const key of this.#transfers.keys()) this.abandon(key);
  }

  /** Returns the problem, if there is one that trying again cannot mend. */
  async #persist(transfer: Delivery, signal: AbortSignal): Promise<string | undefined> {
    let stalls = 0;
    for (let delayMs = RETRY.firstMs; !signal.aborted; delayMs = Math.min(2 * delayMs, RETRY.maxMs)) {
      try {
        await this.#bring(transfer, signal);
        break;
      } catch (error) {
        const { message } = error as Error;
        if ([RefusedError, CorruptError, MalformedError].some((kind) => error instanceof kind))
          return message;
        if (error instanceof StalledError && ++stalls === MAX_STALLS) return message;
        const isLocal = LOCAL_FAULTS.includes(errorCode(error) ?? '');
        this.log[isLocal ? 'error' : 'debug'](
          { attempt: transfer.key, error: message },
          'transfer interrupted',
        );
        // A guest can go to another site, but a result is safest where it is until our disk has room.
        if (error instanceof NoRoomError) {
          // Room that other guests hold often comes back within seconds.
          const mayGiveUp = transfer.purpose === 'inputs' || whoseOf(transfer) === 'guests';
          if (mayGiveUp && delayMs === RETRY.maxMs) return `${NO_ROOM}: ${message}`;
        } else if (isLocal && transfer.purpose === 'inputs')
          return `the site's disk failed (${errorCode(error)})`;
        await sleep(delayMs, undefined, { signal }).catch(() => undefined);
      }
    }
    return undefined;
  }

  async #bring(transfer: Delivery, signal: AbortSignal): Promise<void> {
    const { key, from, purpose, fileRefs, withinPool } = transfer;
    const blobStore =
      withinPool?.blobStore ??
      (purpose === 'inputs'
        ? this.blobStores.inputs({ kind: 'site', site: from })
        : this.blobStores.results(from, key));
    await this.#ensure(
      transfer,
      blobStore,
      [...fileRefs.sets.map((set) => set.manifest), ...fileRefs.blobs],
      signal,
    );
    for (const set of fileRefs.sets) {
      const { blobs, entries } = await this.manifests.read(blobStore, set);
      const problem = transfer.asked && outputsProblem(entries, transfer.asked);
      if (problem) throw new CorruptError(problem);
      await this.#ensure(transfer, blobStore, [...blobs.values()], signal);
    }
    if (purpose === 'results') await blobStore.sync();
  }

  /** Downloads what nobody else is downloading, waits for the rest, and looks again. */
  async #ensure(transfer: Transfer, blobStore: BlobStore, blobs: Blob[], signal: AbortSignal): Promise<void> {
    if (transfer.purpose === 'inputs')
      for (const { hash } of blobs) this.cache.noteUse(blobStore.pathOf(hash));
    const downloadOf = ({ hash }: Blob): Promise<unknown> | undefined =>
      this.#downloads.get(blobStore.pathOf(hash));
    for (
      let missing = await blobStore.missing(blobs);
      missing.length > 0;
      missing = await blobStore.missing(missing)
    ) {
      signal.throwIfAborted();
      const awaited = new Set(missing.map(downloadOf));
      const ours = missing.filter((blob) => !downloadOf(blob));
      const download = this.#download(transfer, blobStore, ours, signal);
      const over = download.catch(() => undefined);
      for (const { hash } of ours) this.#downloads.set(blobStore.pathOf(hash), over);
      await download.finally(() => {
        for (const { hash } of ours) this.#downloads.delete(blobStore.pathOf(hash));
      });
      await Promise.all(awaited);
    }
  }

  async #download(
    transfer: Delivery,
    blobStore: BlobStore,
    claimed: Blob[],
    signal: AbortSignal,
  ): Promise<void> {
    const { from, attempt, key, withinPool } = transfer;
    // Another download may have ended between our look and our claim.
    const blobs = [...new Map((await blobStore.missing(claimed)).map((blob) => [blob.hash, blob])).values()];
    for (const asked of inRequests(blobs)) {
      const wants = await Promise.all(
        asked.map(async (blob) => ({ blob, offset: await blobStore.partialBytes(blob) })),
      );
      const limit = pLimit(SMALL_FILES_AT_ONCE);
      const shelving: Promise<unknown>[] = [];
      const receive = async (want: Want, chunks: AsyncIterable<Uint8Array>): Promise<void> => {
        if (want.blob.bytes > SMALL_FILE_BYTES) return this.#receive(blobStore, want, chunks);
        // One that comes whole is flushed while the next is read, so that many share one commit of the disk.
        const { whole, all } = await peekWhole(chunks, want.blob.bytes - want.offset);
        if (!whole) return this.#receive(blobStore, want, all);
        shelving.push(limit(() => this.#receive(blobStore, want, all)).catch((error) => error));
      };
      const subject = withinPool ? { attempt, key } : { attempt };
      const pieces = wants.map(({ blob, offset }) => ({ bytes: blob.bytes - offset }));
      await this.blobStores.space.admit(whoseOf(transfer), pieces, () =>
        this.source.get(from, subject, wants, receive, signal).finally(() => Promise.all(shelving)),
      );
      const failure = (await Promise.all(shelving)).find(Boolean);
      if (failure) throw failure;
    }
  }

  async #receive(
    blobStore: BlobStore,
    { blob, offset }: Want,
    chunks: AsyncIterable<Uint8Array>,
  ): Promise<void> {
    try {
      await blobStore.resume(blob, offset, chunks);
    } catch (error) {
      // Our own half may be the bad one, so the peer is blamed only for a whole file.
      throw offset > 0 && error instanceof CorruptError
        ? new Error('a resumed file must start again')
        : error;
    }
  }
}

function whoseOf({ withinPool, purpose }: Delivery): Whose {
  return withinPool?.whose ?? (purpose === 'inputs' ? 'guests' : 'own');
}

export function* inRequests(blobs: readonly Blob[]): Generator<Blob[]> {
  let request: Blob[] = [];
  for (const blob of blobs) {
    request.push(blob);
    if (request.length < LIMITS.wantsPerRequest && blob.bytes < LAST_IN_REQUEST_FROM_BYTES) continue;
    yield request;
    request = [];
  }
  if (request.length > 0) yield request;
}

/** Says whether the first chunk is the whole of `bytes`, with nothing after it. `all` still gives every chunk. */
async function peekWhole(
  chunks: AsyncIterable<Uint8Array>,
  bytes: number,
): Promise<{ whole: boolean; all: AsyncIterable<Uint8Array> }> {
  const rest = (async function* (): AsyncGenerator<Uint8Array> {
    yield* chunks;
  })();
  const first = await rest.next();
  const second = !first.done && first.value.length === bytes ? await rest.next() : undefined;
  async function* all(): AsyncGenerator<Uint8Array> {
    for (const step of [first, second]) if (step && !step.done) yield step.value;
    yield* rest;
  }
  return { whole: second?.done === true, all: all() };
}
