import type { Readable } from 'node:stream';
import * as api from '@intertie/api';
import * as z from 'zod';
import { ADMIN } from '../../config/secrets.ts';
import type { Removals } from '../../retention/removals.ts';
import type { Quotas } from '../../uploads/quotas.ts';
import { RequestError } from '../../util/request-error.ts';
import { BYTES_TYPE, bytesReply, forAdmin, forUsers, type Routes } from '../route-options.ts';

export function storageRoutes(
  routes: Routes,
  quotas: Quotas,
  removals: Removals,
  backUp: (withFiles: boolean) => Readable,
): void {
  routes.get(
    '/quotas',
    forUsers("Show the caller's use of the spool, or everyone's to an administrator", z.array(api.quotaInfo)),
    (request) => quotas.report(request),
  );

  routes.post(
    '/removals',
    forUsers('Remove finished jobs with their files', api.removalInfo, { body: api.removalRequest }),
    (request) => removals.remove(request, request.body),
  );

  routes.post(
    '/backups',
    forAdmin('Download a backup of the site, as a tar archive', bytesReply, { body: api.backupRequest }),
    ({ body, user }, reply) => {
      // Whoever has a backup can impersonate the site, which is more than the admin role allows.
      if (user !== ADMIN)
        throw new RequestError(
          'forbidden',
          "A backup holds the site's key, so it takes the site's admin.token. Use --dir.",
        );
      return reply.type(BYTES_TYPE).send(backUp(body.files));
    },
  );
}
