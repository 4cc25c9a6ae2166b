import { statfs } from 'node:fs/promises';
import { type DrainInfo, drainInfo, drainRequest, reloadInfo, siteInfo } from '@intertie/api';
import { partnersOpenTo } from '../../jobs/submit/job-spec.ts';
import { FOR_ADMIN } from '../../users/caller.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

export function siteRoutes(routes: Routes, services: Services): void {
  const { self, engine, network, backend, config, blobStores, reloader } = services;
  const { disk } = services.storage.parts;
  const { view, members } = engine.gateway;

  routes.get(
    '/site',
    { schema: { summary: 'Describe this site', response: { 200: siteInfo } } },
    async ({ user }) => {
      const identity = {
        name: members.nameOf(self),
        peerId: self,
        addresses: network.addresses(),
        pid: process.pid,
      };
      const { nodeClasses, tags, takesGuests } = view.profile();
      await disk.check();
      const { bavail, bsize } = await statfs(blobStores.incomingDir);
      const { kind, network: hasNetwork } = config.backend;
      const health = {
        kind,
        problem: disk.problem ?? backend.problem() ?? null,
        network: hasNetwork,
        spoolFreeBytes: bavail * bsize,
        disk: disk.level,
      };
      const rollback = engine.gateway.rollbacks.recent;
      return {
        ...identity,
        sandboxed: backend.sandboxed,
        takesGuests,
        drain: view.drain ?? null,
        rollback: rollback && {
          witness: members.nameOf(rollback.witness),
          proven: rollback.proven,
          noticedAt: new Date(rollback.noticedAt).toISOString(),
        },
        forwardsTo: partnersOpenTo(user, services),
        nodeClasses,
        tags,
        user,
        backend: health,
      };
    },
  );

  routes.post(
    '/site/reload',
    { ...FOR_ADMIN, schema: { summary: 'Read intertie.toml again', response: { 200: reloadInfo } } },
    () => reloader.reload(),
  );

  const response = { 200: drainInfo };
  const occupancy = (): DrainInfo => ({ ...view.occupancy(), drain: view.drain ?? null });

  routes.get(
    '/site/drain',
    { ...FOR_ADMIN, schema: { summary: 'Say what the site still holds', response } },
    async () => occupancy(),
  );

  routes.put(
    '/site/drain',
    { ...FOR_ADMIN, schema: { summary: 'Stop starting guests', body: drainRequest, response } },
    async ({ body: { all, now } }) => {
      await engine.request(({ administration }) => administration.drain(all ? 'all' : 'guests', now));
      return occupancy();
    },
  );

  routes.delete('/site/drain', { ...FOR_ADMIN, schema: { summary: 'End a drain', response } }, async () => {
    await engine.request(({ administration }) => administration.resume());
    return occupancy();
  });
}
