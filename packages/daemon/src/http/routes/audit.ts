import { auditPage, auditQuery, usageInfo, usageQuery } from '@intertie/api';
import * as z from 'zod';
import type { AuditReader } from '../../audit/audit-reader.ts';
import { forAdmin, forUsers, type Routes } from '../route-options.ts';

export function auditRoutes(routes: Routes, audit: AuditReader): void {
  routes.get(
    '/audit',
    forAdmin('List who ran what and where, newest first', auditPage, { querystring: auditQuery }),
    ({ query }) => audit.page(query),
  );

  routes.get(
    '/usage',
    forUsers(
      'Sum the work given, received and done at home. A user gets only their own',
      z.array(usageInfo),
      { querystring: usageQuery },
    ),
    (request) => audit.usage(request, request.query),
  );
}
