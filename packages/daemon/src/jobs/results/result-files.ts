// Reading the files that ended tasks have left on the shelves.

import { ApiError } from '@intertie/api';
import type { BlobStore } from '@intertie/files';
import { readChunks } from '@intertie/files';
import type { Blob } from '@intertie/protocol';

export type Content = AsyncIterable<Uint8Array> | Uint8Array[];

export function refuseLostFile(): never {
  throw new ApiError(
    410,
    "The site no longer has this task's files, as after a restore from a backup without them. Rerun the job.",
  );
}

export async function contentOf(blobStore: BlobStore, blob: Blob, offset = 0): Promise<Content> {
  return (await blobStore.has(blob)) ? readChunks(blobStore.pathOf(blob.hash), offset) : refuseLostFile();
}
