import { setTimeout as sleep } from 'node:timers/promises';
import {
  invitationInfo,
  invitationRequest,
  joinRequest,
  type PeerInfo,
  peerInfo,
  UserError,
} from '@intertie/api';
import * as z from 'zod';
import { FOR_ADMIN } from './access.ts';
import { describePeer } from './describe-peer.ts';
import type { Routes } from './routes.ts';
import type { Services } from './services.ts';

const FIRST_ADVERT = { polls: 500, everyMs: 10 };

export function peerRoutes(routes: Routes, services: Services): void {
  const { engine, network, backend } = services;
  // Through the engine, so that the core's clock is up to date.
  const peers = async (): Promise<PeerInfo[]> =>
    (await engine.request(({ view }) => view.peers())).map((peer) => describePeer(peer, services));

  routes.get(
    '/peers',
    { schema: { summary: 'List the members', response: { 200: z.array(peerInfo) } } },
    async () => (await peers()).sort((a, b) => a.name.localeCompare(b.name)),
  );

  routes.post(
    '/invitations',
    {
      ...FOR_ADMIN,
      schema: { summary: 'Issue an invitation', body: invitationRequest, response: { 200: invitationInfo } },
    },
    ({ body: { lifetimeMs, invitee } }) => {
      if (invitee === 'workers' && !backend.pool)
        throw new UserError(
          'This site has no pool. Set backend.kind = "pool" in its intertie.toml, and restart it.',
        );
      return network.joining.invite(lifetimeMs, invitee ?? (backend.pool ? 'either' : 'site'));
    },
  );

  routes.post(
    '/peers',
    {
      ...FOR_ADMIN,
      schema: { summary: 'Accept an invitation', body: joinRequest, response: { 200: peerInfo } },
    },
    async ({ body }) => {
      const site = await network.joining.join(body.token);
      const inviter = async (): Promise<PeerInfo | undefined> =>
        (await peers()).find(({ peerId }) => peerId === site);
      // Waits for its advert, so that a job submitted next can already go there.
      for (let poll = 0; poll < FIRST_ADVERT.polls && (await inviter())?.idleCpus === null; poll++)
        await sleep(FIRST_ADVERT.everyMs);
      return inviter();
    },
  );
}
