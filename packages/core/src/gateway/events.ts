import type { PeerMessage, SiteId } from '@intertie/protocol';
import type { AttemptKey, BackendUpdate } from '../backend/backend.ts';
import type { JobId } from '../context/numbering.ts';
import type { ClosedTask } from '../jobs/task.ts';
import type { DiskStatus } from '../local-scheduling/disk-space.ts';
import type { Absence } from '../sites/peer-table.ts';

export type Event =
  | { kind: 'wake' }
  | { kind: 'connected' | 'disconnected'; site: SiteId }
  /** A member asks for a link. `Links.allows` then has the answer. */
  | { kind: 'called'; site: SiteId }
  | { kind: 'dial-failed'; site: SiteId; absence: Absence }
  /** Sent directly, or gossiped under its author's checked signature. */
  | { kind: 'message'; from: SiteId; message: PeerMessage }
  | { kind: 'backend'; update: BackendUpdate }
  | { kind: 'disk'; status: DiskStatus }
  /** `problem` is set when trying again cannot help. */
  | { kind: 'fetched'; key: AttemptKey; problem?: string }
  /** Answers `read-tasks`. `tasks` is absent if the store could not be read. */
  | { kind: 'tasks-read'; job: JobId; tasks?: ClosedTask[] };
