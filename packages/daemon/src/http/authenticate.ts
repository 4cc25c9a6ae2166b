import type { FastifyRequest } from 'fastify';
import { ADMIN, isSameSecret } from '../config/secrets.ts';
import { type Caller, callerNamed } from '../users/caller.ts';
import type { Services } from './services.ts';

/** Empty if the request has none. */
export function bearerTokenOf({ headers }: FastifyRequest): string {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
}

/** The request's own, or the one behind its dashboard session. */
export function tokenOf(request: FastifyRequest, { dashboard }: Services): string {
  return dashboard.signIn.tokenBehind(request) ?? bearerTokenOf(request);
}

/** Whose credential came with the request. The guard asks again whenever that user is changed. */
export function authenticate(
  request: FastifyRequest,
  services: Services,
  siteToken: string,
): Caller | undefined {
  const { gateway } = services.engine;
  const token = tokenOf(request, services);
  const user = isSameSecret(token, siteToken) ? ADMIN : gateway.users.holderOf(token);
  return user === undefined ? undefined : callerNamed(user, gateway);
}
