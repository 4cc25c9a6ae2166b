// No cookies: a browser sends them to every port of a host, and so to any other user's server there.

import { ApiError, type SessionInfo, type SignInCodeInfo } from '@intertie/api';
import { DAY_MS } from '@intertie/core';
import type { FastifyRequest } from 'fastify';
import { type Holder, TemporarySecrets } from './temporary-secrets.ts';

const CODES = { lifetimeMs: 300_000, perUser: 8 };
const SESSIONS = { lifetimeMs: DAY_MS, perUser: 8 };

/** All that a session may GET. A route is closed to it until it is named here. */
const SESSION_ROUTES = new Set([
  '/v1/site',
  '/v1/peers',
  '/v1/jobs',
  '/v1/jobs/:id',
  '/v1/jobs/:id/tasks',
  '/v1/jobs/:id/tasks/:index',
  '/v1/jobs/:id/tasks/:index/logs/:stream',
  '/v1/jobs/:id/task-search',
  '/v1/jobs/:id/predictions',
  '/v1/predictions',
  '/v1/load',
  '/v1/usage-totals',
]);

function sessionSecretOf({ headers }: FastifyRequest): string {
  return /^Session +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
}

/** From a token to a single-use code, and from that to a browser's session. */
export class SignIn {
  readonly #codes = new TemporarySecrets(CODES);
  readonly #sessions = new TemporarySecrets(SESSIONS);

  issueCode(holder: Holder): SignInCodeInfo {
    const { secret, expiresAt } = this.#codes.issue(holder);
    return { code: secret, expiresAt };
  }

  openSession(code: string): SessionInfo {
    const holder = this.#codes.take(code);
    if (!holder)
      throw new ApiError(
        401,
        'That link has been used or has expired. Run `intertie dashboard` for a new one.',
      );
    return this.#sessions.issue(holder);
  }

  endSession(request: FastifyRequest): void {
    this.#sessions.take(sessionSecretOf(request));
  }

  /**
   * The token that a request's session stands for, or undefined if it has no live session. The caller
   * checks it like any other, so a session dies with its token.
   */
  tokenBehind(request: FastifyRequest): string | undefined {
    const holder = this.#sessions.holderOf(sessionSecretOf(request));
    if (!holder) return undefined;
    if (request.method !== 'GET' || !SESSION_ROUTES.has(request.routeOptions.url ?? ''))
      throw new ApiError(403, 'A dashboard session can only read what the page shows. Use a token.');
    return holder.token;
  }
}
