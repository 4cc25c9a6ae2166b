import { auditPage, auditQuery, usageInfo, usageQuery } from '@intertie/api';
import type { Party } from '@intertie/core';
import * as z from 'zod';
import { AuditReader } from '../../audit/audit-reader.ts';
import { isParty } from '../../audit/filter.ts';
import { reportUsage } from '../../audit/usage-report.ts';
import { FOR_ADMIN } from '../../users/caller.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

export function auditRoutes(routes: Routes, { engine, store, config }: Services): void {
  const reader = new AuditReader(store, () => engine.read(({ view }) => view.underWay()), config.name);

  routes.get(
    '/audit',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'List who ran what and where, newest first',
        querystring: auditQuery,
        response: { 200: auditPage },
      },
    },
    ({ query }) => reader.page(query),
  );

  routes.get(
    '/usage',
    {
      schema: {
        summary: 'Sum the work given, received and done at home. A user gets only their own',
        querystring: usageQuery,
        response: { 200: z.array(usageInfo) },
      },
    },
    (request) => {
      // A peer's user of the same name is somebody else.
      const maySee = ({ direction, user }: Party): boolean =>
        request.isAdmin || (direction !== 'given' && user === request.user);
      const { query } = request;
      return reportUsage(store, query, (party) => maySee(party) && isParty(party, query, config.name));
    },
  );
}
