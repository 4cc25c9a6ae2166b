import type { AttemptId, SiteId } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { GuestPrefetches } from '../attempts/guest-prefetches.ts';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { PrefetchRequests } from '../attempts/prefetch-requests.ts';
import { type AttemptKey, attemptKey, type Supplier } from '../backend/backend.ts';
import type { FileRefs, SetRef } from '../context/effects.ts';
import type { JobSpec } from '../jobs/job.ts';
import { inputsOf, resultsOf, sharedSetsOf, uploaderOf } from '../jobs/launch.ts';
import { mayHaveStarted } from '../jobs/task.ts';
import type { Members } from '../membership/members.ts';
import type { Sharing } from '../sharing/sharing.ts';

/** Files that one attempt entitles a peer to read. */
export type Grant =
  | { kind: 'inputs'; supplier: Supplier; fileRefs: FileRefs }
  | { kind: 'results'; key: AttemptKey; fileRefs: FileRefs };

function inputGrants(job: JobSpec, allSets: SetRef[], isOnlyManifests = false): Grant[] {
  return [...new Set([job.work.owner, job.imageOwner ?? job.work.owner])].map((name) => {
    const sets = allSets.filter((set) => uploaderOf(job, set) === name);
    const fileRefs = isOnlyManifests
      ? { sets: [], blobs: sets.map(({ manifest }) => manifest) }
      : { sets, blobs: [] };
    return { kind: 'inputs', supplier: { kind: 'user', name }, fileRefs };
  });
}

/** Says which files a peer may read, and which files are still needed. It changes nothing. */
export class FileAccess {
  constructor(
    private readonly members: Members,
    private readonly sharing: Sharing,
    private readonly attempts: AttemptTable,
    private readonly guests: GuestTable,
    private readonly prefetches: PrefetchRequests,
    private readonly guestPrefetches: GuestPrefetches,
  ) {}

  /** Each site numbers its own attempts, so one id can match both our attempt at the peer and the peer's here. */
  grants(peer: SiteId, id: AttemptId): Grant[] {
    const grants: Grant[] = [];
    const entry = this.attempts.find(peer, id);
    if (entry && mayHaveStarted(entry.attempt)) {
      const { record } = entry.job;
      grants.push(...inputGrants(record, inputsOf(record.work, entry.job.inputsOf(id.task)).sets));
    }
    const prefetch = this.prefetches.find(peer, id);
    if (prefetch) {
      const { record } = prefetch.job;
      grants.push(...inputGrants(record, sharedSetsOf(record.work), prefetch.kind === 'check'));
    }
    const guest = this.guests.get(attemptKey(peer, id));
    if (guest?.stage.kind === 'ended') {
      grants.push({ kind: 'results', key: guest.key, fileRefs: resultsOf(guest.stage.outcome) });
    }
    return grants;
  }

  /** Whether `peer` hosts this attempt of ours, and so may read its stdin. */
  isHost(peer: SiteId, id: AttemptId): boolean {
    const entry = this.attempts.find(peer, id);
    return entry !== undefined && mayHaveStarted(entry.attempt);
  }

  /** The key of `origin`'s attempt, if it is a guest here. */
  guestKey(origin: SiteId, id: AttemptId): AttemptKey | undefined {
    return this.guests.get(attemptKey(origin, id))?.key;
  }

  /** The inputs that guests still need or that are being prefetched, and that a cache must therefore keep. */
  guestInputs(): { origin: SiteId; fileRefs: FileRefs }[] {
    const ofGuests = [...this.guests.all()].flatMap(({ origin, stage }) =>
      stage.kind === 'ended' ? [] : [{ origin, fileRefs: inputsOf(stage.work, stage.task) }],
    );
    return [...ofGuests, ...this.guestPrefetches.all()];
  }

  /** How many bytes of a peer's inputs are worth keeping, when `peers` share the spool. */
  cacheShareOf(peer: SiteId, peers: number): number {
    const { sharing, members } = this;
    if (!members.get(peer)) return 0;
    const [own, all] = [sharing.capsOf(peer).spoolBytes, sharing.rules.guests.overall.spoolBytes];
    return Math.min(own ?? Infinity, (all ?? Infinity) / peers);
  }

  /** Whether this attempt of ours may yet bring a result. */
  isLive(key: AttemptKey): boolean {
    return this.attempts.get(key) !== undefined;
  }
}
