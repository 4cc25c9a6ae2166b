import type {
  AttemptId,
  DeclineReason,
  FileSet,
  Prefetched,
  PrefetchRequest,
  SiteId,
} from '@intertie/protocol';
import { type AttemptKey, attemptKey } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import type { FileRefs } from '../context/effects.ts';
import type { GuestTable } from './guest-table.ts';

interface GuestPrefetch {
  key: AttemptKey;
  origin: SiteId;
  id: AttemptId;
  fileRefs: FileRefs;
  /** What it counts against the quotas. A check stores only manifests. */
  counted: FileSet[];
}

/** The host's side of prefetching: it checks or fetches an origin's sets while no CPU is held for them. */
export class GuestPrefetches {
  readonly #running = new Map<AttemptKey, GuestPrefetch>();

  constructor(
    private readonly context: Context,
    private readonly guests: GuestTable,
    private readonly reasonToDecline: (origin: SiteId, sets: readonly FileSet[]) => DeclineReason | undefined,
  ) {}

  all(): Iterable<GuestPrefetch> {
    return this.#running.values();
  }

  has(origin: SiteId): boolean {
    return this.#of(origin).length > 0;
  }

  /** The list replaces the origin's last one, so an empty list ends all its requests. */
  onRequests(origin: SiteId, requests: readonly PrefetchRequest[]): void {
    const listed = new Set(requests.map(({ id }) => attemptKey(origin, id)));
    for (const running of this.#of(origin)) if (!listed.has(running.key)) this.#abandon(running);
    for (const request of requests) this.#onRequest(origin, request);
  }

  /** Ends the requests that we would no longer accept, as after a drain, without relying on their origin to. */
  review(): void {
    if (this.#running.size === 0) return;
    for (const running of this.#running.values()) {
      const reason = this.reasonToDecline(running.origin, running.counted);
      if (!reason) continue;
      this.#abandon(running);
      this.#answer(running.origin, running.id, { kind: 'declined', reason });
    }
  }

  /** `missingBytes` answers a check. After a download nothing is missing. */
  onFetched(key: AttemptKey, problem: string | undefined, missingBytes: readonly number[] = []): void {
    const running = this.#running.get(key);
    if (!running) return;
    this.#remove(running);
    const sets = running.fileRefs.sets.map((_, at) => ({ missingBytes: missingBytes[at] ?? 0 }));
    this.#answer(
      running.origin,
      running.id,
      problem === undefined ? { kind: 'done', sets } : { kind: 'failed' },
    );
  }

  #onRequest(origin: SiteId, { id, inputs, trees, checkOnly }: PrefetchRequest): void {
    const key = attemptKey(origin, id);
    // Transfers are told apart by their keys, so a request must not take a guest's.
    if (this.guests.get(key) || this.#running.has(key)) return;
    const sets = [...(inputs ? [inputs] : []), ...trees.map((tree) => ({ ...tree, isTree: true }))];
    const counted = checkOnly ? sets.map(({ manifest }) => ({ manifest, bytes: manifest.bytes })) : sets;
    const reason = this.reasonToDecline(origin, counted);
    if (reason) {
      this.#answer(origin, id, { kind: 'declined', reason });
      return;
    }
    const fileRefs = { sets, blobs: [] };
    this.#running.set(key, { key, origin, id, fileRefs, counted });
    this.guests.ofOrigin(origin).usage.countInputs(counted, 1);
    this.context.emit({
      kind: 'fetch',
      transfer: { key, from: origin, attempt: id, purpose: 'inputs', fileRefs, checkOnly },
    });
  }

  #of(origin: SiteId): GuestPrefetch[] {
    return [...this.#running.values()].filter((running) => running.origin === origin);
  }

  #abandon(running: GuestPrefetch): void {
    this.#remove(running);
    this.context.emit({ kind: 'abandon-fetch', key: running.key });
  }

  #remove({ key, origin, counted }: GuestPrefetch): void {
    this.#running.delete(key);
    this.guests.ofOrigin(origin).usage.countInputs(counted, -1);
  }

  #answer(to: SiteId, id: AttemptId, answer: Prefetched['answer']): void {
    this.context.emit({ kind: 'send', to, message: { kind: 'prefetched', id, answer } });
  }
}
