import type { FastifyRequest } from 'fastify';
import { isSameSecret } from '../config/secrets.ts';
import { ADMIN, type Caller, callerNamed } from './access.ts';
import type { Services } from './services.ts';

/** Whose credential came with the request. An open request is asked about again when its user changes. */
export function authenticate(
  request: FastifyRequest,
  services: Services,
  siteToken: string,
): Caller | undefined {
  const { gateway } = services.engine;
  const token =
    services.dashboard.signIn.tokenBehind(request) ??
    /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1] ??
    '';
  const user = isSameSecret(token, siteToken) ? ADMIN : gateway.users.holderOf(token);
  return user === undefined ? undefined : callerNamed(user, gateway);
}
