import { confirmationRequest, type SuspendedInfo, suspendedInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { Suspended } from '@intertie/core';
import type * as z from 'zod';
import { FOR_ADMIN } from '../../users/caller.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

export function suspensionRoutes(routes: Routes, { engine }: Services): void {
  routes.get(
    '/suspensions',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'List the users, partners and workers that a restore or a roll-back has suspended',
        response: { 200: suspendedInfo },
      },
    },
    () => describe(engine.gateway.suspensions.list()),
  );

  routes.post(
    '/suspensions/confirm',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'End suspensions, all or none, and list those that were ended',
        body: confirmationRequest,
        response: { 200: suspendedInfo },
      },
    },
    async ({ body }) => {
      const chosen = choose(engine.gateway.suspensions.list(), body);
      await engine.request(({ suspensions }) => suspensions.confirm(chosen));
      return describe(chosen);
    },
  );
}

function choose(suspended: Suspended, request: z.output<typeof confirmationRequest>): Suspended {
  if (request.all) return suspended;
  return {
    users: named('user', request.users, suspended.users, ({ name }) => [name]),
    partners: named('partner', request.partners, suspended.partners, ({ name, site }) => [name, site]),
    workers: named('worker', request.workers, suspended.workers, ({ name, id }) => [name, id]),
  };
}

function named<Item>(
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
