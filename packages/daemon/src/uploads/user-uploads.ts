import { ifMissing, UserError } from '@intertie/common';
import { type JobId, MAX_CLAIMS_PER_USER, type Uploads } from '@intertie/core';
import {
  type BlobStore,
  type BlobStores,
  CorruptError,
  encodeFileSet,
  type ManifestCache,
  type PinOwner,
} from '@intertie/files';
import type { Blob, FileSet, ManifestEntry } from '@intertie/protocol';
import { chunk, sumBy } from 'es-toolkit';
import pLimit from 'p-limit';
import type { Engine } from '../engine/engine.ts';
import type { DiskMonitor } from '../monitoring/disk-monitor.ts';
import { ActivityTracker, LONGEST_PAUSE_MS } from '../util/activity-tracker.ts';
import { RequestError } from '../util/request-error.ts';
import { PartialUploads } from './partial-uploads.ts';
import type { Quotas } from './quotas.ts';

const CONCURRENT_FILES = 16;
const CLAIMS_PER_WRITE = 2_000;
const bytesOf = ({ bytes }: Blob): number => bytes;

/**
 * Receives users' input files, within their quotas. Each uploaded file gets a claim, a stored record that keeps the
 * garbage collector away from the file until a job refers to it.
 */
export class UserUploads {
  readonly #uploaders = new ActivityTracker<string>();
  readonly #partials: PartialUploads;

  constructor(
    private readonly engine: Engine,
    private readonly claims: Uploads,
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly quotas: Quotas,
    private readonly disk: DiskMonitor,
  ) {
    this.#partials = new PartialUploads(blobStores);
  }

  /** Claims the files of a coming submission, and returns those that still have to be uploaded. */
  announce(user: string, blobs: Blob[], earlierBytes: number): Promise<Blob[]> {
    return this.blobStores.pins.during(async (pinOwner) => {
      const missing = await this.#blobStoreOf(user, pinOwner).missing(blobs);
      await this.checkSpace(user, earlierBytes + sumBy(missing, bytesOf));
      await this.#claim(user, blobs);
      return missing;
    });
  }

  /** Claims all the files of a tree whose manifest has been checked. The caller has pinned them. */
  announceTree(user: string, tree: FileSet): Promise<void> {
    return this.engine.request(() => this.claims.claimTree(user, tree));
  }

  receive(user: string, blob: Blob, chunks: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<void> {
    return this.#upload(user, [blob], (blobStore) => blobStore.put(blob, chunks));
  }

  offsetOf(user: string, blob: Blob): Promise<number> {
    return this.#partials.offsetOf(user, blob);
  }

  /** Receives a file from `offset` on. What is left of other interrupted uploads is kept only while the quota allows. */
  async resume(user: string, blob: Blob, offset: number, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const idleBytes = await this.#partials.idleBytes(user, blob.hash);
    if (idleBytes > 0)
      await this.quotas
        .check(user, blob.bytes + idleBytes)
        .catch(() => this.#partials.removeIdle(user, blob.hash));
    await this.#upload(user, [blob], () => this.#partials.append(user, blob, offset, chunks));
  }

  receiveSmall(user: string, files: { hash: string; base64: string }[]): Promise<void> {
    const decoded = files.map(({ hash, base64 }) => {
      const content = Buffer.from(base64, 'base64');
      return { hash, content, bytes: content.length };
    });
    return this.#upload(user, decoded, async (blobStore) => {
      await pLimit(CONCURRENT_FILES).map(decoded, (file) => blobStore.putSmall(file, file.content));
    });
  }

  /** Pins every file that `submit` touches in the blob store until the job is stored, and then drops their claims. */
  withPinnedInputs(user: string, submit: (blobStore: BlobStore) => Promise<JobId>): Promise<JobId> {
    const { pins } = this.blobStores;
    return pins.during(async (pinOwner) => {
      await this.checkSpace(user, 0);
      const blobStore = this.#blobStoreOf(user);
      const used = new Set<string>();
      const job = await submit(
        blobStore.watched((hash) => {
          used.add(hash);
          pins.add(pinOwner, blobStore.pathOf(hash));
        }),
      );
      this.dropClaims(
        user,
        Array.from(used, (hash) => ({ hash })),
      );
      return job;
    });
  }

  /** For files that a stored job names. There is no need to wait, since a claim that survives a crash just expires. */
  dropClaims(user: string, blobs: Iterable<{ hash: string }>): void {
    if (!this.claims.users().includes(user)) return;
    const claimed: string[] = [];
    for (const { hash } of blobs) if (this.claims.isClaimed(user, hash)) claimed.push(hash);
    const settle = async (): Promise<void> => {
      for (const hashes of chunk(claimed, CLAIMS_PER_WRITE))
        await this.engine.request(() => this.claims.settle(user, hashes));
    };
    settle().catch(() => undefined);
  }

  /** Stores a manifest for each list that is not empty. Manifests count against the quota, so all must fit first. */
  async storeFileSets(
    user: string,
    blobStore: BlobStore,
    lists: ManifestEntry[][],
  ): Promise<(FileSet | undefined)[]> {
    const limit = pLimit(CONCURRENT_FILES);
    const unstored = new Map<string, ReturnType<typeof encodeFileSet>>();
    const sets: (FileSet | undefined)[] = [];
    // A queue with a promise for each of 200,000 tasks would take hundreds of megabytes.
    for (const some of chunk(lists, CONCURRENT_FILES)) {
      const encoding = some.map(async (entries) => {
        if (entries.length === 0) return undefined;
        const encoded = encodeFileSet(entries);
        if (!(await blobStore.has(encoded.set.manifest))) unstored.set(encoded.set.manifest.hash, encoded);
        return encoded.set;
      });
      sets.push(...(await Promise.all(encoding)));
    }
    const bytes = sumBy([...unstored.values()], ({ manifest }) => manifest.length);
    await this.quotas.withReservation(user, bytes, () =>
      limit.map(unstored.values(), ({ set, manifest }) => blobStore.put(set.manifest, [manifest])),
    );
    return sets;
  }

  /** Throws unless both the user's quota and the disk have room for `bytes`. */
  async checkSpace(user: string, bytes: number): Promise<void> {
    await this.quotas.check(user, bytes);
    await this.disk.refuseIfFull();
    if (bytes > 0) await this.blobStores.space.check('own', bytes);
  }

  /** Drops claims older than `keepMs`, unless their user is still uploading. Returns whether it dropped any. */
  expire(keepMs: number): Promise<boolean> {
    const sinceMs = performance.now() - Math.min(keepMs, LONGEST_PAUSE_MS);
    this.#uploaders.forgetBefore(sinceMs);
    return this.engine.request(() =>
      this.claims.expire(keepMs, (user) => this.#uploaders.wasActiveSince(user, sinceMs)),
    );
  }

  async abandon(user: string): Promise<void> {
    if (this.#uploaders.isActive(user))
      throw new UserError('An upload of yours is under way. Let it finish, or stop it, and try again.');
    await this.engine.request(() => this.claims.abandon(user));
    await this.#partials.removeIdle(user);
  }

  abandonAllBut(isKept: (user: string) => boolean): Promise<void> {
    return this.engine.request(() => {
      for (const user of this.claims.users()) if (!isKept(user)) this.claims.abandon(user);
    });
  }

  /** Drops the claims that removed jobs have left behind. A user who is uploading may need them, and is skipped. */
  dropLeftOvers(users: Iterable<string>): Promise<void> {
    return this.engine.request(() => {
      for (const user of users) if (!this.#uploaders.isActive(user)) this.claims.dropLeftOvers(user);
    });
  }

  async #upload(user: string, blobs: Blob[], put: (blobStore: BlobStore) => Promise<void>): Promise<void> {
    const blobStore = this.#blobStoreOf(user);
    const end = this.#uploaders.begin(user);
    try {
      const unclaimed = await this.#unclaimedAmong(user, blobs);
      if (unclaimed.length > 0) await this.#claim(user, unclaimed);
      const missing = await blobStore.missing(blobs);
      await this.quotas.withReservation(user, sumBy(missing, bytesOf), () =>
        this.blobStores.space.admit('own', missing, () => put(blobStore)),
      );
    } catch (error) {
      if (error instanceof CorruptError)
        throw new UserError('An input changed while it was being sent. Submit again.');
      throw error;
    } finally {
      end();
    }
  }

  async #unclaimedAmong(user: string, blobs: Blob[]): Promise<Blob[]> {
    let unclaimed = blobs.filter(({ hash }) => !this.claims.isClaimed(user, hash));
    // The newest tree is usually the one that is being sent.
    for (const tree of this.claims.treesOf(user).reverse()) {
      if (unclaimed.length === 0) break;
      // A restore without files leaves claims whose manifests are gone.
      const covered = await this.manifests.readTree(this.#blobStoreOf(user), tree).catch(ifMissing);
      unclaimed = unclaimed.filter(({ hash }) => !covered?.has(hash));
    }
    return unclaimed;
  }

  async #claim(user: string, blobs: Blob[]): Promise<void> {
    const hashes = blobs.map(({ hash }) => hash);
    if (await this.engine.request(() => this.claims.claim(user, hashes))) return;
    throw new RequestError(
      'over-quota',
      `A user may have ${MAX_CLAIMS_PER_USER.toLocaleString('en-US')} uploads that no job names yet. Send fewer files, or clear earlier ones with \`intertie remove --uploads\`.`,
    );
  }

  #blobStoreOf(user: string, pinOwner?: PinOwner): BlobStore {
    return this.blobStores.inputs({ kind: 'user', name: user }, pinOwner);
  }
}
