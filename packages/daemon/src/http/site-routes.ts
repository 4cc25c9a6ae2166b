import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { invitationRequest, joinRequest, type PeerInfo, type SiteInfo, UserError } from '@intertie/api';
import type { FastifyInstance } from 'fastify';
import { FOR_ADMIN } from './access.ts';
import { describePeer } from './describe-peer.ts';
import type { Services } from './services.ts';

const FIRST_ADVERT = { polls: 500, everyMs: 10 };

export function siteRoutes(routes: FastifyInstance, services: Services): void {
  const { self, engine, network, backend, config, shelves } = services;
  const { view, members } = engine.gateway;
  // Through the engine, so that the core's clock is up to date.
  const peers = async (): Promise<PeerInfo[]> =>
    (await engine.request(() => view.peers())).map((peer) => describePeer(peer, services));

  routes.get('/site', async ({ user }): Promise<SiteInfo> => {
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
      nodeClasses,
      tags,
      user,
      backend: health,
    };
  });

  routes.get('/peers', async () => (await peers()).sort((a, b) => a.name.localeCompare(b.name)));

  routes.post('/invitations', FOR_ADMIN, ({ body }) => {
    const { lifetimeMs, invitee = backend.pool ? 'either' : 'site' } = invitationRequest.parse(body);
    if (invitee === 'workers' && !backend.pool)
      throw new UserError(
        'This site has no pool. Set backend.kind = "pool" in its intertie.toml, and restart it.',
      );
    return network.joining.invite(lifetimeMs, invitee);
  });

  routes.post('/peers', FOR_ADMIN, async ({ body }) => {
    const site = await network.joining.join(joinRequest.parse(body).token);
    const inviter = async (): Promise<PeerInfo | undefined> =>
      (await peers()).find(({ peerId }) => peerId === site);
    // Waits for its advert, so that a job submitted next can already go there.
    for (let poll = 0; poll < FIRST_ADVERT.polls && (await inviter())?.idleCpus === null; poll++)
      await sleep(FIRST_ADVERT.everyMs);
    return inviter();
  });
}
