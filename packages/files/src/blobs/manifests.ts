import { readFile } from 'node:fs/promises';
import type { FileRefs, SetRef } from '@intertie/core';
import { type Blob, codecs, type FileSet, type ManifestEntry } from '@intertie/protocol';
import { LRUCache } from 'lru-cache';
import { type BlobStore, blobOf, CorruptError } from './blob-store.ts';

const CACHED_ENTRIES = 250_000;

interface ParsedManifest {
  entries: ManifestEntry[];
  /** The distinct contents of the entries, by hash. */
  blobs: Map<string, Blob>;
  bytes: number;
  contentHash: string | undefined;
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
  const manifest = codecs.treeManifest.encode({ entries: sortedByPath(entries) });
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

/** Reads manifests and keeps the recent ones, because every task of an array asks for the same manifest. */
export class ManifestCache {
  readonly #cache = new LRUCache<string, ParsedManifest, { path: string; isTree: boolean }>({
    maxSize: CACHED_ENTRIES,
    sizeCalculation: ({ entries }) => entries.length + 10,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => readManifest(context.path, context.isTree),
  });

  async read(blobStore: BlobStore, set: SetRef): Promise<ParsedManifest> {
    const context = { path: blobStore.pathOf(set.manifest.hash), isTree: set.isTree ?? false };
    // A manifest that passed as a tree has not been held to the stricter rules for a task's directory.
    const manifest = await this.#cache.forceFetch(`${context.isTree} ${context.path}`, { context });
    // Quotas are checked against the declared size, so a false size is refused.
    if (manifest.bytes !== set.bytes)
      throw new CorruptError('a manifest lists more or less than was declared');
    // `--verify` compares results by the content hash alone, so a false hash is refused too.
    if (set.contentHash !== undefined && set.contentHash !== manifest.contentHash)
      throw new CorruptError('a manifest lists other contents than were declared');
    return manifest;
  }

  /** Whether `hash` is one of the blobs, one of the sets' manifests, or a file in one of the sets. */
  async contains(blobStore: BlobStore, { sets, blobs }: FileRefs, hash: string): Promise<boolean> {
    if ([...blobs, ...sets.map((set) => set.manifest)].some((blob) => blob.hash === hash)) return true;
    for (const set of sets) if ((await this.read(blobStore, set)).blobs.has(hash)) return true;
    return false;
  }
}

async function readManifest(path: string, isTree: boolean): Promise<ParsedManifest> {
  const { entries } = (isTree ? codecs.treeManifest : codecs.manifest).decode(await readFile(path));
  const blobs = new Map<string, Blob>();
  for (const { content } of entries) {
    if (!content) continue;
    if ((blobs.get(content.hash) ?? content).bytes !== content.bytes) {
      throw new CorruptError('a manifest gives one hash two sizes');
    }
    blobs.set(content.hash, content);
  }
  return {
    entries,
    blobs,
    bytes: totalBytes(entries),
    contentHash: isTree ? undefined : hashWithoutMetadata(entries),
  };
}
