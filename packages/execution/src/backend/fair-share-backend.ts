import { entryOf } from '@intertie/common';
import {
  type Backend,
  EasyScheduler,
  type Executor,
  type NodeRatings,
  type NodeSpec,
  ScheduledBackend,
  StrideQueue,
  type Supplier,
} from '@intertie/core';
import type { BackendOptions } from './site-backend.ts';

/** Puts the gateway's own scheduler, which shares CPU time by the site's tickets, in front of an executor. */
export function fairShareBackend(
  { config, clock, nameOf, onUpdate }: BackendOptions,
  nodes: NodeSpec[],
  executor: Executor,
  ratings?: NodeRatings,
): Backend {
  const ticketsOf = (supplier: Supplier): number => {
    const { users, peers, default: defaultTickets } = config.tickets;
    return entryOf(supplier.kind === 'user' ? users : peers, nameOf(supplier)) ?? defaultTickets;
  };
  const scheduler = new EasyScheduler(nodes, new StrideQueue(ticketsOf), 'predictions', ratings);
  return new ScheduledBackend(scheduler, executor, clock, onUpdate);
}
