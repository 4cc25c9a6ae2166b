import * as api from '@intertie/api';
import * as z from 'zod';
import type { UserAccounts } from '../../users/accounts.ts';
import { forAdmin, type Routes, replyEmpty } from '../route-options.ts';

export function userRoutes(routes: Routes, accounts: UserAccounts): void {
  routes.get('/users', forAdmin('List the users', z.array(api.listedUser)), () => accounts.list());

  routes.post(
    '/users',
    forAdmin('Issue tokens to many users, all or none', api.issuedUsers, { body: api.usersRequest }),
    ({ body }) => accounts.issueTokens(body),
  );

  routes.put(
    '/users/:name',
    forAdmin("Issue a user's token, in place of any that they had", api.issuedUser, {
      params: api.nameParams,
    }),
    async ({ params }) => (await accounts.issueTokens({ names: [params.name], replace: true })).issued[0],
  );

  routes.patch(
    '/users/:name',
    forAdmin("Change a user's role", api.userInfo, { params: api.nameParams, body: api.roleRequest }),
    ({ params, body }) => accounts.setRole(params.name, body.role),
  );

  routes.put(
    '/users/:name/unix-account',
    forAdmin('Admit the Unix account of this name as this user, or refuse it', api.emptyReply, {
      params: api.nameParams,
      body: api.unixAccountRequest,
    }),
    ({ params, body }) => replyEmpty(accounts.setUnixAccount(params.name, body.admitted)),
  );

  routes.delete(
    '/users/:name',
    forAdmin('Remove a user, whose jobs go on', api.emptyReply, { params: api.nameParams }),
    ({ params }) => replyEmpty(accounts.remove(params.name)),
  );
}
