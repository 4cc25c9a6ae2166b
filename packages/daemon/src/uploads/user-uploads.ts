import { ApiError } from '@intertie/api';
import { UserError } from '@intertie/common';
import { type JobId, MAX_CLAIMS_PER_USER, type TaskInputs } from '@intertie/core';
import type { BlobStore, PinOwner } from '@intertie/files';
import { encodeFileSet } from '@intertie/files';
import type { Blob, FileSet, ManifestEntry, Work } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { StorageParts } from '../retention/storage.ts';
import { ActivityTracker, LONGEST_PAUSE_MS } from '../util/activity-tracker.ts';
import type { Quotas } from './quotas.ts';

const FILES_AT_ONCE = 16;

/** The way in for users' files. It holds them to the quota, and keeps them safe from a sweep until a job names them. */
export class UserUploads {
  readonly #senders = new ActivityTracker<string>();

  constructor(
    private readonly parts: StorageParts,
    private readonly quotas: Quotas,
  ) {}

  /** Claims the files of a submission, and returns those that have yet to be sent. */
  announce(user: string, blobs: Blob[], earlierBytes: number): Promise<Blob[]> {
    return this.parts.blobStores.pins.during(async (holder) => {
      const missing = await this.#blobStoreOf(user, holder).missing(blobs);
      await this.#check(
        user,
        missing.reduce((sum, { bytes }) => sum + bytes, earlierBytes),
      );
      const hashes = blobs.map(({ hash }) => hash);
      await this.#claim(user, hashes);
      return missing;
    });
  }

  receive(user: string, blob: Blob, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    return this.#receiving(user, [blob], (blobStore) => blobStore.put(blob, chunks));
  }

  receiveSmall(user: string, files: { hash: string; content: Uint8Array }[]): Promise<void> {
    const sized = files.map((file) => ({ ...file, bytes: file.content.length }));
    return this.#receiving(user, sized, async (blobStore) => {
      await pLimit(FILES_AT_ONCE).map(sized, (file) => blobStore.put(file, [file.content]));
    });
  }

  /** `submit` finds the job's files on the shelf that it is given, and resolves once the job is durable. */
  submitting(user: string, submit: (blobStore: BlobStore) => Promise<JobId>): Promise<JobId> {
    const { engine, blobStores } = this.parts;
    return blobStores.pins.during(async (holder) => {
      await this.#check(user, 0);
      const blobStore = this.#blobStoreOf(user);
      const used = new Set<string>();
      const job = await submit(
        blobStore.watched((hash) => {
          used.add(hash);
          blobStores.pins.add(holder, blobStore.pathOf(hash));
        }),
      );
      // Not awaited: the job is safe, and a claim that outlives a crash only expires later.
      if (used.size > 0) engine.request(({ uploads }) => uploads.settle(user, used)).catch(() => undefined);
      return job;
    });
  }

  /** Makes a set of each list that is not empty. Manifests take room too, so none is written unless all fit the quota. */
  async storeFileSets(
    user: string,
    blobStore: BlobStore,
    lists: ManifestEntry[][],
  ): Promise<(FileSet | undefined)[]> {
    const limit = pLimit(FILES_AT_ONCE);
    const fresh = new Map<string, ReturnType<typeof encodeFileSet>>();
    const sets = await limit.map(lists, async (entries) => {
      if (entries.length === 0) return undefined;
      const encoded = encodeFileSet(entries);
      if (!(await blobStore.has(encoded.set.manifest))) fresh.set(encoded.set.manifest.hash, encoded);
      return encoded.set;
    });
    const bytes = [...fresh.values()].reduce((sum, { manifest }) => sum + manifest.length, 0);
    await this.quotas.reserving(user, bytes, async () => {
      await limit.map(fresh.values(), ({ set, manifest }) => blobStore.put(set.manifest, [manifest]));
    });
    return sets;
  }

  /** A rerun sends nothing, but it makes more results, and needs the inputs of the first run. */
  async checkRerun({ owner, inputs }: Work, taskInputs: TaskInputs[]): Promise<void> {
    await this.#check(owner, 0);
    const sets = [inputs, ...taskInputs.map((task) => task.inputs)];
    const lost = await this.#blobStoreOf(owner).missing(sets.flatMap((set) => set?.manifest ?? []));
    if (lost.length > 0)
      throw new ApiError(
        410,
        "The site no longer has the job's inputs, as after a restore from a backup without files. Submit it again.",
      );
  }

  /** Returns whether any upload was given up. */
  expire(): Promise<boolean> {
    const keepMs = this.parts.config.retention.uploads;
    const sinceMs = performance.now() - Math.min(keepMs, LONGEST_PAUSE_MS);
    this.#senders.forgetBefore(sinceMs);
    return this.parts.engine.request(({ uploads }) =>
      uploads.expire(keepMs, (user) => this.#senders.wasActiveSince(user, sinceMs)),
    );
  }

  async abandon(user: string): Promise<void> {
    if (this.#senders.isUnderWay(user))
      throw new UserError('An upload of yours is under way. Let it finish, or stop it, and try again.');
    await this.parts.engine.request(({ uploads }) => uploads.abandon(user));
  }

  abandonAllBut(isKept: (user: string) => boolean): Promise<void> {
    return this.parts.engine.request(({ uploads }) => {
      for (const user of uploads.users()) if (!isKept(user)) uploads.abandon(user);
    });
  }

  /** Gives up the claims that removed jobs have left. It spares a user who is uploading, and may need them. */
  dropLeftOvers(users: Iterable<string>): Promise<void> {
    return this.parts.engine.request(({ uploads }) => {
      for (const user of users) if (!this.#senders.isUnderWay(user)) uploads.dropLeftOvers(user);
    });
  }

  async #receiving(user: string, blobs: Blob[], put: (blobStore: BlobStore) => Promise<void>): Promise<void> {
    const { uploads } = this.parts.engine.gateway;
    const blobStore = this.#blobStoreOf(user);
    const end = this.#senders.begin(user);
    try {
      const unclaimed = blobs.map(({ hash }) => hash).filter((hash) => !uploads.isClaimed(user, hash));
      if (unclaimed.length > 0) await this.#claim(user, unclaimed);
      const fresh = await blobStore.missing(blobs);
      const newBytes = fresh.reduce((sum, { bytes }) => sum + bytes, 0);
      await this.quotas.reserving(user, newBytes, () =>
        this.parts.blobStores.space.admit('own', fresh, () => put(blobStore)),
      );
    } finally {
      end();
    }
  }

  /** Throws unless both the user's quota and the disk have room for `bytes`. */
  async #check(user: string, bytes: number): Promise<void> {
    const { disk, blobStores } = this.parts;
    await this.quotas.check(user, bytes);
    await disk.refuseIfFull();
    if (bytes > 0) await blobStores.space.check('own', bytes);
  }

  async #claim(user: string, hashes: string[]): Promise<void> {
    if (await this.parts.engine.request(({ uploads }) => uploads.claim(user, hashes))) return;
    throw new ApiError(
      413,
      `A user may have ${MAX_CLAIMS_PER_USER.toLocaleString('en-US')} uploads that no job names yet. Send fewer files, or clear earlier ones with \`intertie remove --uploads\`.`,
    );
  }

  #blobStoreOf(user: string, holder?: PinOwner): BlobStore {
    return this.parts.blobStores.inputs({ kind: 'user', name: user }, holder);
  }
}
