import * as api from '@intertie/api';
import * as z from 'zod';
import type { Membership } from '../../peers/membership.ts';
import type { PeerDirectory } from '../../peers/peer-directory.ts';
import { forAdmin, forUsers, type Routes } from '../route-options.ts';

export function peerRoutes(routes: Routes, directory: PeerDirectory, membership: Membership): void {
  routes.get('/peers', forUsers('List the members', z.array(api.peerInfo)), () => directory.members());

  routes.post(
    '/invitations',
    forAdmin('Issue an invitation', api.invitationInfo, { body: api.invitationRequest }),
    ({ body }) => membership.invite(body),
  );

  routes.delete('/invitations', forAdmin('Revoke every open invitation', api.revocationInfo), () =>
    membership.revokeInvitations(),
  );

  routes.post(
    '/peers',
    forAdmin('Accept an invitation', api.peerInfo, { body: api.joinRequest }),
    ({ body }) => membership.join(body.token, body.name),
  );

  routes.get(
    '/outsiders',
    forAdmin('List the sites that wait for approval, and those that were removed', z.array(api.outsiderInfo)),
    () => directory.outsiders(),
  );

  routes.post(
    '/peers/:peer/approve',
    forAdmin('Admit a site that was introduced or removed', api.memberInfo, {
      params: api.peerParams,
      body: api.approvalRequest,
    }),
    ({ params, body }) => membership.approve(params.peer, body.name),
  );

  routes.patch(
    '/peers/:peer',
    forAdmin('Change what this site calls a peer', api.memberInfo, {
      params: api.peerParams,
      body: api.renameRequest,
    }),
    ({ params, body }) => membership.rename(params.peer, body.name),
  );

  routes.delete(
    '/peers/:peer',
    forAdmin('Remove a peer', api.peerRemovalInfo, { params: api.peerParams }),
    ({ params }) => membership.remove(params.peer),
  );
}
