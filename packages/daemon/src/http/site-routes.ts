import { statfs } from 'node:fs/promises';
import { siteInfo } from '@intertie/api';
import type { Routes } from './routes.ts';
import type { Services } from './services.ts';

export function siteRoutes(routes: Routes, services: Services): void {
  const { self, engine, network, backend, config, shelves } = services;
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
      const { bavail, bsize } = await statfs(shelves.incomingDir);
      const { kind, network: hasNetwork } = config.backend;
      const health = {
        kind,
        problem: backend.problem() ?? null,
        network: hasNetwork,
        spoolFreeBytes: bavail * bsize,
      };
      return {
        ...identity,
        sandboxed: backend.sandboxed,
        takesGuests,
        draining: false,
        nodeClasses,
        tags,
        user,
        backend: health,
      };
    },
  );
}
