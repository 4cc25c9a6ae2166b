export { BlobStore, blobOf, CorruptError } from './blobs/blob-store.ts';
export { BlobStores, type OwnBlobStore } from './blobs/blob-stores.ts';
export { encodeFileSet, ManifestCache, type ParsedManifest, storeFileSet } from './blobs/manifests.ts';
export type { PinOwner } from './blobs/pins.ts';
export { DeletionQueue } from './io/deletion-queue.ts';
export { hashFile } from './io/file-hash.ts';
export { readChunks, readPiece } from './io/read-chunks.ts';
export { collectOutputs, type InitialFiles } from './outputs/collect.ts';
export { type DiskUsage, DiskUsageReader } from './space/disk-usage.ts';
export { hasRoom, isDiskFull, type MeasuredSpace, NoRoomError, spaceOf } from './space/free-space.ts';
export { type AdmitCopies, SpoolSpace } from './space/spool-space.ts';
export {
  type AttemptRef,
  Fetcher,
  type FileSource,
  NO_ROOM,
  RefusedError,
  type Want,
} from './transfer/fetcher.ts';
export { InputCache } from './transfer/input-cache.ts';
export { StdinStore, type TailChunk } from './transfer/stdin-store.ts';
export { ClosedError, StalledError } from './transfer/stream-errors.ts';
