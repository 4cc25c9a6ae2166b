import * as api from '@intertie/api';
import * as z from 'zod';
import type { AuditReader } from '../../audit/audit-reader.ts';
import { forAdmin, forUsers, type Routes } from '../route-options.ts';

export function auditRoutes(routes: Routes, audit: AuditReader): void {
  routes.get(
    '/audit',
    forAdmin('List who ran what and where, newest first', api.auditPage, { querystring: api.auditQuery }),
    ({ query }) => audit.page(query),
  );

  routes.get(
    '/usage',
    forUsers(
      'Sum the work given, received and done at home. A user gets only their own',
      z.array(api.usageInfo),
      { querystring: api.usageQuery },
    ),
    (request) => audit.usage(request, request.query),
  );
}
