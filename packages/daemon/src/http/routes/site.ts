import * as api from '@intertie/api';
import * as z from 'zod';
import type { Drain } from '../../site/drain.ts';
import type { PoolWorkers } from '../../site/pool-workers.ts';
import type { Reloader } from '../../site/reload.ts';
import type { SiteStatus } from '../../site/site-status.ts';
import type { SuspensionReview } from '../../site/suspensions.ts';
import { forAdmin, forUsers, type Routes, replyEmpty } from '../route-options.ts';

export function siteRoutes(routes: Routes, status: SiteStatus, reloader: Reloader, drain: Drain): void {
  routes.get('/site', forUsers('Describe this site', api.siteInfo), ({ user }) => status.describe(user));

  routes.post('/site/reload', forAdmin('Read intertie.toml again', api.reloadInfo), () => reloader.reload());

  routes.get('/site/drain', forAdmin('Count the tasks that a drain waits for', api.drainInfo), () =>
    drain.describe(),
  );

  routes.put(
    '/site/drain',
    forAdmin('Stop starting guests', api.drainInfo, { body: api.drainRequest }),
    ({ body }) => drain.begin(body),
  );

  routes.delete('/site/drain', forAdmin('End a drain', api.drainInfo), () => drain.end());
}

export function workerRoutes(routes: Routes, workers: PoolWorkers): void {
  routes.get('/workers', forAdmin("List the pool's workers", z.array(api.workerInfo)), () => workers.list());

  routes.delete(
    '/workers/:name',
    forAdmin('Remove a worker', api.emptyReply, { params: api.nameParams }),
    ({ params }) => replyEmpty(workers.remove(params.name)),
  );
}

export function suspensionRoutes(routes: Routes, suspensions: SuspensionReview): void {
  routes.get(
    '/suspensions',
    forAdmin(
      'List the users, partners and workers that a restore or a roll-back has suspended',
      api.suspendedInfo,
    ),
    () => suspensions.list(),
  );

  routes.post(
    '/suspensions/confirm',
    forAdmin('End suspensions, all or none, and list those that were ended', api.suspendedInfo, {
      body: api.confirmationRequest,
    }),
    ({ body }) => suspensions.confirm(body),
  );
}
