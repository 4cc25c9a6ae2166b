import type { Users } from '@intertie/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { SignIn } from '../dashboard/sign-in.ts';
import type { Notices } from '../engine/engine.ts';
import { type Caller, callerWithToken } from '../users/caller.ts';
import { RequestError } from '../util/request-error.ts';
import { originProblem } from './web-origin.ts';

/** The only routes that a dashboard session may call, and only with GET. */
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
  '/v1/travel/jobs',
  '/v1/travel/jobs/:slurmId',
  '/v1/travel/summary',
]);

/**
 * The secret in the Authorization header, or an empty string. Sessions use the header too, and no cookie, because a
 * browser sends cookies to every port of a host, and so to any other user's server there.
 */
export function secretOf({ headers }: FastifyRequest, scheme: 'Bearer' | 'Session'): string {
  return new RegExp(`^${scheme} +(.+)$`, 'i').exec(headers.authorization ?? '')?.[1] ?? '';
}

/** Authenticates every request before its body is read. A request from loopback is not trusted any more than others. */
export function requireAuthentication(
  server: FastifyInstance,
  siteToken: string,
  users: Users,
  signIn: SignIn,
  notices: Notices,
): void {
  const openRepliesByUser = new Map<string, Set<FastifyReply>>();

  const callerOf = (request: FastifyRequest): Caller => {
    const token = signIn.tokenOfSession(secretOf(request, 'Session'));
    const isOpenToSessions = request.method === 'GET' && SESSION_ROUTES.has(request.routeOptions.url ?? '');
    if (token !== undefined && !isOpenToSessions)
      throw new RequestError(
        'forbidden',
        'A dashboard session can only read what the page shows. Use a token.',
      );
    return callerWithToken(token ?? secretOf(request, 'Bearer'), siteToken, users);
  };

  server.decorateRequest('user', '').decorateRequest('isAdmin', false);
  server.addHook('onRequest', async (request, reply) => {
    const problem = originProblem(request);
    if (problem) throw new RequestError('forbidden', problem);
    const { access } = request.routeOptions.config;
    if (access === 'anyone') return;

    const caller = callerOf(request);
    if (access === 'admin' && !caller.isAdmin)
      throw new RequestError('forbidden', "Only the site's administrator may do that. Ask them.");
    Object.assign(request, caller);

    const open = openRepliesByUser.get(caller.user) ?? new Set();
    openRepliesByUser.set(caller.user, open.add(reply));
    reply.raw.once('close', () => {
      open.delete(reply);
      if (open.size === 0) openRepliesByUser.delete(caller.user);
    });
  });

  notices.on('notice', (notice) => {
    if (notice.kind !== 'user-changed') return;
    for (const reply of openRepliesByUser.get(notice.name) ?? []) {
      try {
        if (!callerOf(reply.request).isAdmin && reply.request.isAdmin)
          throw new RequestError('forbidden', 'You are no longer an administrator of this site.');
      } catch (refusal) {
        interrupt(reply, refusal);
      }
    }
  });
}

/**
 * Ends a stream, a transfer or a wait of a user who has lost their rights. A change whose request has fully arrived
 * is still answered, because it may be the very change that took those rights away.
 */
function interrupt(reply: FastifyReply, refusal: unknown): void {
  const { method, raw } = reply.request;
  const onlyReads = method === 'GET' || method === 'HEAD';
  if (!raw.complete || (onlyReads && reply.raw.headersSent)) reply.raw.destroy();
  else if (onlyReads && !reply.sent) reply.send(refusal);
}
