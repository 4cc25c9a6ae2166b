export { BlobStore, blobOf, CorruptError } from './blobs/blob-store.ts';
export { BlobStores, type OwnBlobStore } from './blobs/blob-stores.ts';
export { encodeSet, type Listing, Manifests, storeFileSet } from './blobs/manifests.ts';
export type { Holder } from './blobs/pins.ts';
export { DeletionQueue } from './io/deletion-queue.ts';
export { hashFile } from './io/file-hash.ts';
export { readChunks, readPiece } from './io/read-chunks.ts';
export { type Before, collectOutputs } from './outputs/collect.ts';
export { hasRoom, isDiskFull, type MeasuredSpace, NoRoomError, spaceOf } from './space/free-space.ts';
export { SpoolGauge, type SpoolUsage } from './space/spool-gauge.ts';
export { type AdmitCopies, SpoolSpace } from './space/spool-space.ts';
export {
  type BlobSource,
  Fetcher,
  NO_ROOM,
  RefusedError,
  type Subject,
  type Want,
} from './transfer/fetcher.ts';
export { InputCache } from './transfer/input-cache.ts';
export { type Piece, StdinStore } from './transfer/stdin-store.ts';
export { ClosedError, StalledError } from './transfer/stream-errors.ts';
