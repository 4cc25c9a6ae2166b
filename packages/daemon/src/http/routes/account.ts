import * as api from '@intertie/api';
import type { AccountLogin } from '../../users/account-login.ts';
import { forAdmin, forAnyone, type Routes } from '../route-options.ts';

/** Anybody can ask for a login, so its body is kept small. */
const bodyLimit = 2_048;

export function accountRoutes(routes: Routes, login: AccountLogin): void {
  routes.get(
    '/unix-accounts',
    forAdmin("Give what users' commands need in order to log in by their Unix accounts", api.accountSettings),
    async () => ({ ...(await login.settings()), secureUrl: routes.secureUrl?.() }),
  );

  routes.post(
    '/unix-accounts/login',
    {
      ...forAnyone("Exchange a MUNGE credential for a day's token", api.accountToken, {
        body: api.accountLogin,
      }),
      bodyLimit,
    },
    async ({ body }) => ({ token: await login.tokenFor(body.credential) }),
  );
}
