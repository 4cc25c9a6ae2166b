import { setTimeout as sleep } from 'node:timers/promises';
import { invitationRequest, joinRequest, type PeerInfo, type SiteInfo } from '@intertie/api';
import type { PeerSummary } from '@intertie/core';
import type { FastifyInstance } from 'fastify';
import type { Services } from './services.ts';

const FIRST_ADVERT = { polls: 500, everyMs: 10 };

export function siteRoutes(routes: FastifyInstance, services: Services): void {
  const { self, engine, network, backend } = services;
  const { view, members } = engine.gateway;
  const peers = (): PeerInfo[] => view.peers().map((peer) => describePeer(peer, services));

  routes.get('/site', (): SiteInfo => {
    const identity = {
      name: members.nameOf(self),
      peerId: self,
      addresses: network.addresses(),
      pid: process.pid,
    };
    const { nodeClasses, tags, takesGuests } = view.profile();
    return { ...identity, sandboxed: backend.sandboxed, takesGuests, nodeClasses, tags };
  });

  routes.get('/peers', () => peers().sort((a, b) => a.name.localeCompare(b.name)));

  routes.post('/invitations', ({ body }) => network.joining.invite(invitationRequest.parse(body).lifetimeMs));

  routes.post('/peers', async ({ body }) => {
    const site = await network.joining.join(joinRequest.parse(body).token);
    const inviter = (): PeerInfo | undefined => peers().find(({ peerId }) => peerId === site);
    // Waits for its advert, so that a job submitted next can already go there.
    for (let poll = 0; poll < FIRST_ADVERT.polls && inviter()?.idleCpus === null; poll++)
      await sleep(FIRST_ADVERT.everyMs);
    return inviter();
  });
}

function describePeer(peer: PeerSummary, { network, traffic }: Services): PeerInfo {
  const { site, name, connected, addresses, profile, load, standing } = peer;
  // Gaps on one class of node may overlap, so only the largest of each counts.
  const idleByClass = (profile?.nodeClasses ?? []).map((_, nodeClass) =>
    Math.max(0, ...(load?.gaps ?? []).filter((gap) => gap.nodeClass === nodeClass).map(({ cpus }) => cpus)),
  );
  return {
    name,
    peerId: site,
    connected,
    problem: connected ? null : (network.problemWith(site) ?? null),
    addresses,
    cpus: profile?.nodeClasses.reduce((sum, { nodes, cpus }) => sum + nodes * cpus, 0) ?? null,
    idleCpus: connected && profile && load ? idleByClass.reduce((sum, cpus) => sum + cpus, 0) : null,
    takesGuests: profile?.takesGuests ?? null,
    nodeClasses: profile?.nodeClasses ?? [],
    tags: profile?.tags ?? [],
    reliability: Number(standing.score.toFixed(3)),
    ourTasks: peer.holds,
    itsGuests: peer.guests,
    ...traffic.with(site),
  };
}
