import { LIMITS, type NodeClass, type SiteId } from '@intertie/protocol';
import type { Context, Stored } from '../context/context.ts';
import { unusedName } from './members.ts';

export interface Worker {
  id: SiteId;
  name: string;
  /** The worker's last description of itself. It is stored so that jobs can be submitted while the worker is off. */
  node?: NodeClass;
  /** Set if the worker may have been removed in records that this site has lost. */
  suspended?: true;
}

export type WorkerTables = { worker: Worker };

/** The machines that may work in this site's pool. Like a site, each is known by its key. */
export class Workers {
  readonly #workers: Map<string, Worker>;

  constructor(
    private readonly context: Context<WorkerTables>,
    stored: Stored<WorkerTables>,
  ) {
    this.#workers = stored.worker;
  }

  get(id: string): Worker | undefined {
    return this.#workers.get(id);
  }

  all(): Worker[] {
    return [...this.#workers.values()];
  }

  named(name: string): Worker | undefined {
    return this.all().find((worker) => worker.name === name);
  }

  hasRoomFor(id: SiteId): boolean {
    return this.#workers.has(id) || this.#workers.size < LIMITS.workers;
  }

  admit(id: SiteId, wantedName: string): void {
    if (!this.get(id))
      this.#save({ id, name: unusedName(wantedName, (name) => this.named(name) !== undefined) });
  }

  describe(id: SiteId, node: NodeClass): void {
    const worker = this.get(id);
    if (worker) this.#save({ ...worker, node });
  }

  suspend(id: SiteId): void {
    const worker = this.get(id);
    if (!worker) return;
    this.#save({ ...worker, suspended: true });
    this.context.notify({ kind: 'worker-suspended', worker: id });
  }

  confirm(id: SiteId): void {
    const worker = this.get(id);
    if (worker) this.#save({ ...worker, suspended: undefined });
  }

  remove(id: SiteId): void {
    this.#workers.delete(id);
    this.context.delete('worker', id);
  }

  #save(worker: Worker): void {
    this.#workers.set(worker.id, worker);
    this.context.put('worker', worker.id, worker);
  }
}
