import { createHash, timingSafeEqual } from 'node:crypto';
import { ApiError, type ErrorReply, formatSize, UserError } from '@intertie/api';
import { firstProblem, MalformedError } from '@intertie/protocol';
import fastify, { type FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { ZodError, type ZodType } from 'zod';
import { listenError } from '../network/node.ts';
import { errorCode } from '../staging/disk.ts';
import { ADMIN } from './access.ts';
import { fileRoutes } from './file-routes.ts';
import { jobRoutes } from './job-routes.ts';
import { peerRoutes } from './peer-routes.ts';
import type { Services } from './services.ts';
import { siteRoutes } from './site-routes.ts';
import { storageRoutes } from './storage-routes.ts';
import { userRoutes } from './user-routes.ts';
import { workerRoutes } from './worker-routes.ts';

const MAX_JSON_BYTES = 128 * 2 ** 20;

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

export function createServer(services: Services, token: string, log: Logger): FastifyInstance {
  const server = fastify({
    bodyLimit: MAX_JSON_BYTES,
    forceCloseConnections: true,
    return503OnClosing: false,
  });
  const expected = digest(token);
  server.decorateRequest('user', '');
  server.setValidatorCompiler<ZodType>(({ schema }) => (data) => {
    const { error, data: value } = schema.safeParse(data);
    return error ? { error } : { value };
  });
  // The compiler has checked each reply against its schema.
  server.setSerializerCompiler(() => JSON.stringify);
  // Before any body is read, and for every path: loopback is not a credential.
  server.addHook('onRequest', async (request) => {
    const { access } = request.routeOptions.config;
    if (access === 'anyone') return;
    const given = /^Bearer (.+)$/.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const user = timingSafeEqual(digest(given), expected)
      ? ADMIN
      : services.engine.gateway.users.holderOf(given);
    if (user === undefined) {
      throw new ApiError(
        401,
        "The token is missing or wrong. Use --dir, or set INTERTIE_TOKEN to your own or to the site's admin.token.",
      );
    }
    if (access === 'admin' && user !== ADMIN)
      throw new ApiError(403, "Only the site's administrator may do that. Ask them.");
    request.user = user;
  });
  server.addContentTypeParser('application/octet-stream', (_request, _payload, done) => done(null));
  server.setNotFoundHandler(() => {
    throw new ApiError(404, 'The gateway has no such route. Use the same version of Intertie as the daemon.');
  });
  server.setErrorHandler((error: Error, request, reply) => {
    const { status, message } = explain(error);
    if (status >= 500) log.error({ err: error, route: request.routeOptions.url }, 'a request failed');
    return reply
      .status(status)
      .type('application/json')
      .send({ error: message } satisfies ErrorReply);
  });
  server.register(
    async (routes) => {
      for (const add of [
        siteRoutes,
        peerRoutes,
        userRoutes,
        workerRoutes,
        jobRoutes,
        fileRoutes,
        storageRoutes,
      ])
        add(routes, services);
    },
    { prefix: '/v1' },
  );
  return server;
}

/** Returns the API's URL. */
export async function listen(
  server: FastifyInstance,
  { host, port }: { host: string; port: number },
): Promise<string> {
  return server.listen({ host, port }).catch((error) => {
    throw listenError(`${host}:${port}`, 'api.listen', errorCode(error) ?? error.message);
  });
}

function explain(error: Error & { statusCode?: number }): { status: number; message: string } {
  const { message, statusCode = 500 } = error;
  if (error instanceof ApiError) return error;
  if (error instanceof UserError) return { status: 400, message };
  if (error instanceof ZodError)
    return { status: 400, message: `The request is not valid: ${firstProblem(error)}.` };
  if (error instanceof MalformedError)
    return { status: 400, message: `The inputs are not valid: ${message}.` };
  if (statusCode === 413) {
    return {
      status: 413,
      message: `The request is larger than ${formatSize(MAX_JSON_BYTES)}. Split the job.`,
    };
  }
  if (statusCode < 500) return { status: statusCode, message };
  if (['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '')) {
    return { status: 507, message: "The gateway's disk is full. Free some space there, and try again." };
  }
  return { status: 500, message: `The gateway failed (${errorCode(error) ?? message}). Its log says more.` };
}
