// Reading the files that ended tasks have left on the shelves.

import { ApiError } from '@intertie/api';
import type { Blob } from '@intertie/protocol';
import { readChunks } from '../staging/read-chunks.ts';
import type { Shelf } from '../staging/shelf.ts';

export type Content = AsyncIterable<Uint8Array> | Uint8Array[];

export function refuseLostFile(): never {
  throw new ApiError(
    410,
    "The site no longer has this task's files, as after a restore from a backup without them. Rerun the job.",
  );
}

export async function contentOf(shelf: Shelf, blob: Blob, offset = 0): Promise<Content> {
  return (await shelf.has(blob)) ? readChunks(shelf.pathOf(blob.hash), offset) : refuseLostFile();
}
