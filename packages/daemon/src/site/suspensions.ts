import type { confirmationRequest, SuspendedInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { Suspended, Suspensions } from '@intertie/core';
import type * as z from 'zod';
import type { Engine } from '../engine/engine.ts';

/** After a restore or a roll-back, users, partners and workers are suspended until the administrator confirms them. */
export class SuspensionReview {
  constructor(
    private readonly engine: Engine,
    private readonly suspensions: Suspensions,
  ) {}

  list(): SuspendedInfo {
    return describe(this.suspensions.list());
  }

  /** Confirms nobody if any name is not suspended. Returns those whom it confirmed. */
  async confirm(request: z.output<typeof confirmationRequest>): Promise<SuspendedInfo> {
    const chosen = this.suspensions.list();
    if (!request.all) {
      chosen.users = select('user', request.users, chosen.users, ({ name }) => [name]);
      chosen.partners = select('partner', request.partners, chosen.partners, ({ name, site }) => [
        name,
        site,
      ]);
      chosen.workers = select('worker', request.workers, chosen.workers, ({ name, id }) => [name, id]);
    }
    await this.engine.request(() => this.suspensions.confirm(chosen));
    return describe(chosen);
  }
}

function select<Item>(
  kind: string,
  wanted: string[],
  items: Item[],
  namesOf: (item: Item) => string[],
): Item[] {
  const byName = new Map(items.flatMap((item) => namesOf(item).map((name) => [name, item] as const)));
  const found = wanted.map((name) => {
    const item = byName.get(name);
    if (item) return item;
    throw new UserError(
      `No ${kind} called ${JSON.stringify(name)} is suspended, so nobody was confirmed. \`intertie confirm\` lists those who are.`,
    );
  });
  return [...new Set(found)];
}

function describe({ users, partners, workers }: Suspended): SuspendedInfo {
  return {
    users,
    partners: partners.map(({ name, site }) => ({ name, peerId: site })),
    workers: workers.map(({ name, id }) => ({ name, peerId: id })),
  };
}
