import { readFile } from 'node:fs/promises';
import type { FileRefs, SetRef } from '@intertie/core';
import {
  type Blob,
  checkedTreeBatchesOf,
  codecs,
  encodeTreeInParts,
  entryBatchesOf,
  type FileSet,
  isDirectory,
  isPartial,
  type ManifestEntry,
} from '@intertie/protocol';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { pacer } from '../io/pacing.ts';
import { BlobList, type Blobs, packBlobs, twoSizesError } from './blob-list.ts';
import { type BlobStore, blobOf, CorruptError } from './blob-store.ts';

const CACHED_ENTRIES = 250_000;
/** This holds the blobs of four trees of the largest size. */
const CACHED_TREE_BYTES = 64 * 2 ** 20;

interface ParsedManifest {
  entries: ManifestEntry[];
  /** The distinct contents of the entries, by hash. */
  blobs: Map<string, Blob>;
  bytes: number;
  contentHash: string | undefined;
}

interface TreeSummary {
  blobs: BlobList;
  isDirectory: boolean;
  /** It has an unsent file or an unlisted directory. */
  isPartial: boolean;
  bytes: number;
}

function totalBytes(entries: readonly ManifestEntry[]): number {
  return entries.reduce(
    (sum, { content, hardLink }) => sum + (hardLink === undefined ? (content?.bytes ?? 0) : 0),
    0,
  );
}

/** The protocol defines `FileSet.content_hash` as the hash of the manifest encoded without modes and times. */
function hashWithoutMetadata(sorted: readonly ManifestEntry[]): string | undefined {
  if (sorted.every(({ mode, mtimeUs }) => mode === undefined && mtimeUs === undefined)) return undefined;
  const entries = sorted.map(({ path, content, executable, link }) => ({ path, content, executable, link }));
  return blobOf(codecs.manifest.encode({ entries })).hash;
}

/** Encodes equal trees to equal bytes. Throws a `MalformedError` for entries that a peer would refuse. */
export function encodeFileSet(entries: readonly ManifestEntry[]): { set: FileSet; manifest: Uint8Array } {
  const sorted = sortedByPath(entries);
  const manifest = codecs.manifest.encode({ entries: sorted });
  const contentHash = hashWithoutMetadata(sorted);
  return { set: { manifest: blobOf(manifest), bytes: totalBytes(entries), contentHash }, manifest };
}

/** The same for a mounted tree. It gets no content hash, which serves only to compare results. */
export function encodeTree(entries: readonly ManifestEntry[]): { set: FileSet; manifest: Uint8Array } {
  const manifest = Buffer.concat(encodeTreeInParts(sortedByPath(entries)));
  return { set: { manifest: blobOf(manifest), bytes: totalBytes(entries) }, manifest };
}

function sortedByPath(entries: readonly ManifestEntry[]): ManifestEntry[] {
  return entries.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

/** Adds the entries' manifest to the store, or returns undefined if there are none. The caller syncs the store. */
export async function storeFileSet(
  blobStore: BlobStore,
  entries: readonly ManifestEntry[],
): Promise<FileSet | undefined> {
  if (entries.length === 0) return undefined;
  const { set, manifest } = encodeFileSet(entries);
  if (!(await blobStore.has(set.manifest))) await blobStore.put(set.manifest, [manifest]);
  return set;
}

/** The entries of a tree that has been checked. */
export async function entriesOfTree(blobStore: BlobStore, set: FileSet): Promise<ManifestEntry[]> {
  const [entries, pace] = [[] as ManifestEntry[], pacer()];
  for (const batch of entryBatchesOf(await readFile(blobStore.pathOf(set.manifest.hash)))) {
    entries.push(...batch);
    await pace();
  }
  return entries;
}

/** Reads manifests and keeps the recent ones, because every task of an array asks for the same manifest. */
export class ManifestCache {
  readonly #sets = new LRUCache<string, ParsedManifest>({
    maxSize: CACHED_ENTRIES,
    sizeCalculation: ({ entries }) => entries.length + 10,
    ignoreFetchAbort: true,
    fetchMethod: (path) => readManifest(path),
  });
  /** Checking a tree takes far more memory than its result, so trees are read one at a time. */
  readonly #oneTreeAtATime = pLimit(1);
  readonly #trees = new LRUCache<string, TreeSummary>({
    maxSize: CACHED_TREE_BYTES,
    sizeCalculation: ({ blobs }) => blobs.packed.buffer.byteLength + 1_000,
    ignoreFetchAbort: true,
    fetchMethod: (path) => this.#oneTreeAtATime(readTree, path),
  });

  /** Reads the manifest of a task's inputs or outputs. */
  async read(blobStore: BlobStore, set: FileSet): Promise<ParsedManifest> {
    return asDeclared(set, await this.#sets.forceFetch(blobStore.pathOf(set.manifest.hash)));
  }

  /** Checks the manifest of a mounted tree, and returns its blobs. Its entries are too many to keep. */
  async readTree(blobStore: BlobStore, set: FileSet): Promise<BlobList> {
    return (await this.summaryOfTree(blobStore, set)).blobs;
  }

  async summaryOfTree(blobStore: BlobStore, set: FileSet): Promise<TreeSummary> {
    return asDeclared(set, await this.#trees.forceFetch(blobStore.pathOf(set.manifest.hash)));
  }

  async blobsOf(blobStore: BlobStore, set: SetRef): Promise<Blobs> {
    return set.isTree ? this.readTree(blobStore, set) : (await this.read(blobStore, set)).blobs;
  }

  /** Whether `hash` is one of the blobs, one of the sets' manifests, or a file in one of the sets. */
  async contains(blobStore: BlobStore, { sets, blobs }: FileRefs, hash: string): Promise<boolean> {
    if ([...blobs, ...sets.map((set) => set.manifest)].some((blob) => blob.hash === hash)) return true;
    for (const set of sets) if ((await this.blobsOf(blobStore, set)).has(hash)) return true;
    return false;
  }
}

function asDeclared<Found extends Omit<FileSet, 'manifest'>>(set: FileSet, found: Found): Found {
  // Quotas are checked against the declared size, so a false size is refused.
  if (found.bytes !== set.bytes) throw new CorruptError('a manifest lists more or less than was declared');
  // `--verify` compares results by the content hash alone, so a false hash is refused too.
  if (set.contentHash !== undefined && set.contentHash !== found.contentHash)
    throw new CorruptError('a manifest lists other contents than were declared');
  return found;
}

async function readManifest(path: string): Promise<ParsedManifest> {
  const { entries } = codecs.manifest.decode(await readFile(path));
  const blobs = new Map<string, Blob>();
  for (const { content } of entries) {
    if (!content) continue;
    if ((blobs.get(content.hash) ?? content).bytes !== content.bytes) throw twoSizesError();
    blobs.set(content.hash, content);
  }
  return { entries, blobs, bytes: totalBytes(entries), contentHash: hashWithoutMetadata(entries) };
}

async function readTree(path: string): Promise<TreeSummary> {
  const [parts, pace] = [[] as Buffer[], pacer()];
  let [bytes, hasDirectory, hasPartial] = [0, false, false];
  for (const entries of checkedTreeBatchesOf(await readFile(path))) {
    parts.push(packBlobs(entries.flatMap(({ content }) => content ?? [])));
    bytes += totalBytes(entries);
    hasDirectory ||= entries.some(isDirectory);
    hasPartial ||= entries.some(isPartial);
    await pace();
  }
  return {
    blobs: await BlobList.sorted(Buffer.concat(parts)),
    isDirectory: hasDirectory,
    isPartial: hasPartial,
    bytes,
  };
}
