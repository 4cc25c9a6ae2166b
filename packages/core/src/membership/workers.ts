import { LIMITS, type NodeClass, type SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { StoredMap } from '../context/stored-map.ts';
import { unusedName } from './members.ts';

export interface Worker {
  id: SiteId;
  name: string;
  /** The worker's last description of itself. It is stored so that jobs can be submitted while the worker is off. */
  node?: NodeClass;
  /** Set if the worker may have been removed in records that this site has lost. */
  suspended?: true;
}

/** The machines that may work in this site's pool. Like a site, each is known by its key. */
export class Workers {
  constructor(
    private readonly context: Context,
    private readonly table: StoredMap<Worker>,
  ) {}

  get(id: string): Worker | undefined {
    return this.table.get(id);
  }

  all(): Worker[] {
    return this.table.values();
  }

  named(name: string): Worker | undefined {
    return this.all().find((worker) => worker.name === name);
  }

  hasRoomFor(id: SiteId): boolean {
    return this.table.has(id) || this.table.size < LIMITS.workers;
  }

  admit(id: SiteId, wantedName: string): void {
    if (!this.get(id))
      this.table.set(id, { id, name: unusedName(wantedName, (name) => this.named(name) !== undefined) });
  }

  describe(id: SiteId, node: NodeClass): void {
    const worker = this.get(id);
    if (worker) this.table.set(id, { ...worker, node });
  }

  suspend(id: SiteId): void {
    const worker = this.get(id);
    if (!worker) return;
    this.table.set(id, { ...worker, suspended: true });
    this.context.notify({ kind: 'worker-suspended', worker: id });
  }

  confirm(id: SiteId): void {
    const worker = this.get(id);
    if (worker) this.table.set(id, { ...worker, suspended: undefined });
  }

  remove(id: SiteId): void {
    this.table.delete(id);
  }
}
