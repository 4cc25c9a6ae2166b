import type { WorkerInfo } from '@intertie/api';
import type { Workers } from '@intertie/core';
import type { Pool } from '@intertie/execution';
import type { Engine } from '../engine/engine.ts';
import { RequestError } from '../util/request-error.ts';

/** Lists and removes the workers of the site's pool. A site with another back end has no `pool`. */
export class PoolWorkers {
  constructor(
    private readonly engine: Engine,
    private readonly workers: Workers,
    private readonly pool: Pool | undefined,
  ) {}

  list(): WorkerInfo[] {
    return this.pool?.describe() ?? [];
  }

  async remove(name: string): Promise<void> {
    const worker = this.workers.named(name);
    if (!worker)
      throw new RequestError(
        'not-found',
        `No worker is called ${JSON.stringify(name)}. \`intertie workers\` lists them.`,
      );
    await this.engine.request(() => this.workers.remove(worker.id));
    this.pool?.disconnect(worker.id);
  }
}
