import { setTimeout as sleep } from 'node:timers/promises';
import {
  approvalRequest,
  invitationInfo,
  invitationRequest,
  joinRequest,
  memberInfo,
  outsiderInfo,
  type PeerInfo,
  peerInfo,
  peerParams,
  peerRemovalInfo,
  renameRequest,
  revocationInfo,
} from '@intertie/api';
import { UserError } from '@intertie/common';
import type { AdminResult, PartnerAdministration } from '@intertie/core';
import * as z from 'zod';
import { describePeers } from '../../peers/peer-directory.ts';
import { FOR_ADMIN } from '../../users/caller.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

const FIRST_ADVERT = { polls: 500, everyMs: 10 };

export function peerRoutes(routes: Routes, services: Services): void {
  const { engine, network, backend } = services;

  routes.get(
    '/peers',
    { schema: { summary: 'List the members', response: { 200: z.array(peerInfo) } } },
    () => describePeers(services),
  );

  routes.post(
    '/invitations',
    {
      ...FOR_ADMIN,
      schema: { summary: 'Issue an invitation', body: invitationRequest, response: { 200: invitationInfo } },
    },
    ({ body: { lifetimeMs, invitee, name } }) => {
      if (invitee === 'workers' && !backend.pool)
        throw new UserError(
          'This site has no pool. Set backend.kind = "pool" in its intertie.toml, and restart it.',
        );
      return network.joining.invite(lifetimeMs, invitee ?? (backend.pool && !name ? 'either' : 'site'), name);
    },
  );

  routes.delete(
    '/invitations',
    { ...FOR_ADMIN, schema: { summary: 'Revoke every open invitation', response: { 200: revocationInfo } } },
    async () => ({ revoked: await engine.request(({ invitations }) => invitations.revokeAll()) }),
  );

  routes.post(
    '/peers',
    {
      ...FOR_ADMIN,
      schema: { summary: 'Accept an invitation', body: joinRequest, response: { 200: peerInfo } },
    },
    async ({ body }) => {
      const site = await network.joining.join(body.token, body.name);
      const inviter = async (): Promise<PeerInfo | undefined> =>
        (await describePeers(services)).find(({ peerId }) => peerId === site);
      // Waits for its advert, so that a job submitted next can already go there.
      for (let poll = 0; poll < FIRST_ADVERT.polls && (await inviter())?.idleCpus === null; poll++)
        await sleep(FIRST_ADVERT.everyMs);
      return inviter();
    },
  );

  routes.get(
    '/outsiders',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'List the sites that wait for approval, and those that were removed',
        response: { 200: z.array(outsiderInfo) },
      },
    },
    async () => {
      const { view, members } = engine.gateway;
      const pending = view.candidates().map((each) => ({
        ...each,
        state: 'pending' as const,
        introducedBy: members.nameOf(each.introducedBy),
      }));
      const removed = members
        .former()
        .map((each) => ({ ...each, state: 'removed' as const, introducedBy: null }));
      return [...pending, ...removed].map(({ site, ...rest }) => ({ ...rest, peerId: site }));
    },
  );

  const administer = async <Value>(
    action: (partners: PartnerAdministration) => AdminResult<Value>,
  ): Promise<Value> => {
    const result = await engine.request(({ partners }) => action(partners));
    if (result.kind === 'refused') throw new UserError(result.reason);
    return result;
  };

  routes.post(
    '/peers/:peer/approve',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'Admit a site that was introduced or removed',
        params: peerParams,
        body: approvalRequest,
        response: { 200: memberInfo },
      },
    },
    async ({ params, body }) => {
      const { member } = await administer((partners) => partners.approve(params.peer, body.name));
      return { name: member.name, peerId: member.site };
    },
  );

  routes.patch(
    '/peers/:peer',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'Change what this site calls a peer',
        params: peerParams,
        body: renameRequest,
        response: { 200: memberInfo },
      },
    },
    async ({ params, body: { name } }) => {
      const { site } = await administer((partners) => partners.rename(params.peer, name));
      return { name, peerId: site };
    },
  );

  routes.delete(
    '/peers/:peer',
    {
      ...FOR_ADMIN,
      schema: { summary: 'Remove a peer', params: peerParams, response: { 200: peerRemovalInfo } },
    },
    async ({ params }) => {
      const { member, stranded } = await administer((partners) => partners.remove(params.peer));
      return { name: member.name, peerId: member.site, strandedJobs: [...new Set(stranded)].map(String) };
    },
  );
}
