import type { ErrorReply } from '@intertie/api';
import fastify, { type FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import type { ZodType } from 'zod';
import { RequestError } from '../util/request-error.ts';
import { MAX_JSON_BYTES, replyTo } from './errors.ts';
import { collectRoutes } from './openapi.ts';
import { BYTES_TYPE } from './route-options.ts';

/** Makes a server with validation and error replies, and no routes yet. */
export function createServer(log: Logger): FastifyInstance {
  const server = fastify({
    bodyLimit: MAX_JSON_BYTES,
    forceCloseConnections: true,
    return503OnClosing: false,
    // Without factories, Fastify loads its own large compilers, although the ones set below replace them.
    schemaController: { compilersFactory: { buildValidator: unusedFactory, buildSerializer: unusedFactory } },
  });
  server.setValidatorCompiler<ZodType>(({ schema }) => (data) => {
    const { error, data: value } = schema.safeParse(data);
    return error ? { error } : { value };
  });
  // Replies are not validated at run time, because TypeScript has checked each against its schema.
  server.setSerializerCompiler(() => JSON.stringify);
  collectRoutes(server);
  server.addContentTypeParser(BYTES_TYPE, (_request, _payload, done) => done(null));
  server.setNotFoundHandler(() => {
    throw new RequestError(
      'not-found',
      'The gateway has no such route. Use the same version of Intertie as the daemon.',
    );
  });
  server.setErrorHandler((error: Error, request, reply) => {
    const [status, message] = replyTo(error);
    if (status >= 500) log.error({ err: error, route: request.routeOptions.url }, 'a request failed');
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    const body: ErrorReply = { error: message };
    return reply.status(status).type('application/json').send(body);
  });
  return server;
}

function unusedFactory(): never {
  throw new Error('Fastify asked for a JSON Schema compiler, but all schemas here are zod schemas');
}
