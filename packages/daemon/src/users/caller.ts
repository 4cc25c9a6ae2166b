import type { Users } from '@intertie/core';
import { ADMIN, isSameSecret } from '../config/secrets.ts';
import { RequestError } from '../util/request-error.ts';
import { AccountTokens } from './account-tokens.ts';

export interface Caller {
  user: string;
  isAdmin: boolean;
}

export function callerNamed(user: string, users: Users): Caller {
  return { user, isAdmin: user === ADMIN || users.roleOf(user) === 'admin' };
}

/** Finds whose token this is: the site's own, a user's or a Unix account's. Throws if it is not valid. */
export function callerWithToken(token: string, siteToken: string, users: Users): Caller {
  const account = new AccountTokens(siteToken).accountOf(token);
  if (account && users.isAccount(account.name, account.uid)) return callerNamed(account.name, users);
  const user = isSameSecret(token, siteToken) ? ADMIN : users.holderOf(token);
  if (user !== undefined) return callerNamed(user, users);
  throw new RequestError(
    'unauthenticated',
    users.isSuspendedToken(token)
      ? "Your token is suspended, because this site was restored from an earlier state. Ask the site's administrator to confirm it with `intertie confirm`."
      : "The token is missing or wrong, or has been revoked. Ask the site's administrator for one, and give it to `intertie login` or in INTERTIE_TOKEN.",
  );
}
