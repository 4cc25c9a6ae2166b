import type { DrainInfo } from '@intertie/api';
import type { Administration, Sharing, SiteQueries } from '@intertie/core';
import type { Engine } from '../engine/engine.ts';

/** Carries out `intertie drain` and `intertie resume`. A drained site starts no guests, or no tasks at all. */
export class Drain {
  constructor(
    private readonly engine: Engine,
    private readonly administration: Administration,
    private readonly queries: SiteQueries,
    private readonly sharing: Sharing,
  ) {}

  describe(): DrainInfo {
    return { ...this.queries.occupancy(), drain: this.sharing.drain ?? null };
  }

  async begin({ all, now }: { all: boolean; now: boolean }): Promise<DrainInfo> {
    await this.engine.request(() => this.administration.drain(all ? 'all' : 'guests', now));
    return this.describe();
  }

  async end(): Promise<DrainInfo> {
    await this.engine.request(() => this.administration.resume());
    return this.describe();
  }
}
