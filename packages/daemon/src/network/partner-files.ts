import type { FileAccess as AttemptAccess } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { BlobStores, ReadableFiles, StdinStore } from '@intertie/files';

/** A host may read its guests' inputs and stdin, and an origin their results and logs. */
export function partnerFiles(
  access: AttemptAccess,
  blobStores: BlobStores,
  stdin: StdinStore,
  backend: Pick<SiteBackend, 'readLog'>,
): ReadableFiles {
  return {
    readable: (site, { attempt }) =>
      access.grants(site, attempt).map((grant) => ({
        blobStore: grant.kind === 'inputs' ? blobStores.inputs(grant.supplier) : blobStores.spool(grant.key),
        fileRefs: grant.fileRefs,
      })),

    tail: (site, { attempt }, stream, offset) => {
      if (stream === 'stdin')
        return access.isHost(site, attempt) ? stdin.read(attempt.job, offset) : undefined;
      const key = access.guestKey(site, attempt);
      return key && backend.readLog(key, stream, offset).then((data) => ({ data }));
    },
  };
}
