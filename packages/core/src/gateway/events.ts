import type { PeerMessage, SiteId } from '@intertie/protocol';
import type { AttemptKey, BackendUpdate } from '../backend/backend.ts';
import type { JobId } from '../context/numbering.ts';
import type { ClosedTask } from '../jobs/task.ts';
import type { DiskStatus } from '../local-scheduling/disk-space.ts';
import type { Absence } from '../sites/peer-table.ts';

export type Event =
  | { kind: 'wake' }
  | { kind: 'connected' | 'disconnected'; site: SiteId }
  /** A member has dialled us. After this event, `Links.allows` says whether to accept the link. */
  | { kind: 'called'; site: SiteId }
  | { kind: 'dial-failed'; site: SiteId; absence: Absence }
  /** The message was sent directly, or was gossiped with its author's signature, which has been checked. */
  | { kind: 'message'; from: SiteId; message: PeerMessage }
  | { kind: 'backend'; update: BackendUpdate }
  | { kind: 'disk'; status: DiskStatus }
  /** A file transfer has ended. `problem` is set if it failed and retrying cannot help. */
  | { kind: 'fetched'; key: AttemptKey; problem?: string; missingBytes?: number[] }
  /** This many bytes of files crossed to a peer, in a time during which it was always asking for more. */
  | { kind: 'sent'; to: SiteId; bytes: number; ms: number }
  /** Answers `read-tasks`. `tasks` is absent if the store could not be read. */
  | { kind: 'tasks-read'; job: JobId; tasks?: ClosedTask[] };
