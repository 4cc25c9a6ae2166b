import type { Launch } from '@intertie/core';
import type { BlobStores, ManifestCache, TailChunk, TreeCache } from '@intertie/files';
import type { SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';

export type LogStream = 'stdout' | 'stderr';

/** Where the tasks of one spool get their inputs and stdin, and where their results and our own log go. */
export interface TaskIo {
  self: SiteId;
  blobStores: BlobStores;
  manifests: ManifestCache;
  trees: TreeCache;
  readStdin(launch: Launch, offset: number): Promise<TailChunk>;
  log: Logger;
}
