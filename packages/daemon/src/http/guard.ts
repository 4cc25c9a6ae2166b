import { ApiError } from '@intertie/api';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { anyJobOf } from '../jobs/lookup.ts';
import { authenticate, tokenOf } from './authenticate.ts';
import { isRepeat } from './idempotency.ts';
import type { Services } from './services.ts';
import { originProblem } from './web-origin.ts';

const ABOUT_ONE_JOB = /^\/v1\/jobs\/:id(\/|$)/;

/** Decides who is let in, before any body is read and for every path: loopback is not a credential. */
export function guard(server: FastifyInstance, services: Services, siteToken: string): void {
  /** Replies that are under way, by user. */
  const open = new Map<string, Set<FastifyReply>>();

  server.decorateRequest('user', '').decorateRequest('isAdmin', false);
  server.addHook('onRequest', async (request, reply) => {
    const problem = originProblem(request);
    if (problem) throw new ApiError(403, problem);
    const { config, url = '' } = request.routeOptions;
    if (config.access === 'anyone') return;

    const caller = authenticate(request, services, siteToken);
    if (!caller) throw badToken(request, services);
    if (config.access === 'admin' && !caller.isAdmin)
      throw new ApiError(403, "Only the site's administrator may do that. Ask them.");
    Object.assign(request, caller);

    const own = open.get(caller.user) ?? new Set();
    open.set(caller.user, own.add(reply));
    reply.raw.once('close', () => {
      own.delete(reply);
      if (own.size === 0) open.delete(caller.user);
    });
    // Here as well as in the handlers, so that no new route can forget it.
    if (!caller.isAdmin && ABOUT_ONE_JOB.test(url) && !isRepeat(request, services.engine.gateway))
      await anyJobOf(services.reader, request as FastifyRequest<{ Params: { id: string } }>);
  });

  services.engine.notices.on('notice', (notice) => {
    if (notice.kind !== 'user-changed') return;
    for (const reply of open.get(notice.name) ?? []) {
      const caller = authenticate(reply.request, services, siteToken);
      if (!caller) cutShort(reply, badToken(reply.request, services));
      else if (reply.request.isAdmin && !caller.isAdmin)
        cutShort(reply, new ApiError(403, 'You are no longer an administrator of this site.'));
    }
  });
}

function badToken(request: FastifyRequest, services: Services): ApiError {
  if (services.engine.gateway.users.isSuspendedToken(tokenOf(request, services)))
    return new ApiError(
      401,
      "Your token is suspended, because this site was restored from an earlier state. Ask the site's administrator to confirm it with `intertie confirm`.",
    );
  return new ApiError(
    401,
    "The token is missing or wrong, or has been revoked. Ask the site's administrator for one, and give it to `intertie login` or in INTERTIE_TOKEN.",
  );
}

/**
 * Ends a stream, a transfer or a wait of a user who has lost their rights. A request for a change that
 * has arrived whole is still answered, since it may be the very one that revoked them.
 */
function cutShort(reply: FastifyReply, refusal: ApiError): void {
  const { method, raw } = reply.request;
  const onlyReads = method === 'GET' || method === 'HEAD';
  if (!raw.complete || (onlyReads && reply.raw.headersSent)) reply.raw.destroy();
  else if (onlyReads && !reply.sent) reply.send(refusal);
}
