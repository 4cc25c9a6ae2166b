import type { View } from '@intertie/core';
import type { SiteBackend } from '../backends/site-backend.ts';
import type { Shelves } from '../staging/shelves.ts';
import type { StdinStore } from '../staging/stdin-store.ts';
import type { FileAuthority } from './file-server.ts';

/** A host may read its guests' inputs and stdin, and an origin their results and logs. */
export function partnerFiles(
  view: View,
  shelves: Shelves,
  stdin: StdinStore,
  backend: Pick<SiteBackend, 'readLog'>,
): FileAuthority {
  return {
    readable: (site, { attempt }) =>
      view.grants(site, attempt).map((grant) => ({
        shelf: grant.kind === 'inputs' ? shelves.inputs(grant.supplier) : shelves.spool(grant.key),
        cargo: grant.cargo,
      })),

    tail: (site, { attempt }, stream, offset) => {
      if (stream === 'stdin') return view.isHost(site, attempt) ? stdin.read(attempt.job, offset) : undefined;
      const key = view.guestKey(site, attempt);
      return key && backend.readLog(key, stream, offset).then((data) => ({ data }));
    },
  };
}
