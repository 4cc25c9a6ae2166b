import { ApiError, type ErrorReply } from '@intertie/api';
import { errorCode, formatSize, UserError } from '@intertie/common';
import { isDiskFull, NoRoomError } from '@intertie/files';
import { firstProblem, MalformedError } from '@intertie/protocol';
import fastify, {
  type FastifyInstance,
  type FastifySchemaCompiler,
  type FastifyServerOptions,
} from 'fastify';
import type { Logger } from 'pino';
import { ZodError, type ZodType } from 'zod';
import { guard } from './guard.ts';
import { collectRoutes, openapiRoutes } from './openapi.ts';
import { auditRoutes } from './routes/audit.ts';
import { dashboardRoutes } from './routes/dashboard.ts';
import { eventRoutes } from './routes/event.ts';
import { fileRoutes } from './routes/file.ts';
import { jobRoutes } from './routes/job.ts';
import { monitoringRoutes } from './routes/monitoring.ts';
import { pageRoutes } from './routes/page.ts';
import { peerRoutes } from './routes/peer.ts';
import { siteRoutes } from './routes/site.ts';
import { storageRoutes } from './routes/storage.ts';
import { submitRoutes } from './routes/submit.ts';
import { suspensionRoutes } from './routes/suspension.ts';
import { userRoutes } from './routes/user.ts';
import { workerRoutes } from './routes/worker.ts';
import type { Services } from './services.ts';

const MAX_JSON_BYTES = 128 * 2 ** 20;

const ROUTE_GROUPS = [
  siteRoutes,
  peerRoutes,
  userRoutes,
  workerRoutes,
  suspensionRoutes,
  submitRoutes,
  jobRoutes,
  fileRoutes,
  storageRoutes,
  auditRoutes,
  dashboardRoutes,
  eventRoutes,
  openapiRoutes,
];

const validatorOf: FastifySchemaCompiler<ZodType> =
  ({ schema }) =>
  (data) => {
    const { error, data: value } = schema.safeParse(data);
    return error ? { error } : { value };
  };

/** Given as factories, or Fastify would load its own large compilers. Its types describe only those, hence the cast. */
const COMPILERS = {
  buildValidator: () => validatorOf,
  // TypeScript has checked each reply against its schema.
  buildSerializer: () => () => JSON.stringify,
} as unknown as NonNullable<FastifyServerOptions['schemaController']>['compilersFactory'];

export function createServer(services: Services, token: string, log: Logger): FastifyInstance {
  const server = fastify({
    bodyLimit: MAX_JSON_BYTES,
    forceCloseConnections: true,
    return503OnClosing: false,
    schemaController: { compilersFactory: COMPILERS },
  });
  guard(server, services, token);
  collectRoutes(server);
  server.addContentTypeParser('application/octet-stream', (_request, _payload, done) => done(null));
  server.setNotFoundHandler(() => {
    throw new ApiError(404, 'The gateway has no such route. Use the same version of Intertie as the daemon.');
  });
  server.setErrorHandler((error: Error, request, reply) => {
    const { status, message } = explain(error);
    if (status >= 500) log.error({ err: error, route: request.routeOptions.url }, 'a request failed');
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    return reply
      .status(status)
      .type('application/json')
      .send({ error: message } satisfies ErrorReply);
  });
  server.register(
    async (routes) => {
      for (const add of ROUTE_GROUPS) add(routes, services, log);
    },
    { prefix: '/v1' },
  );
  server.register(async (routes) => monitoringRoutes(routes, services));
  pageRoutes(server);
  return server;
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
  if (statusCode === 415) {
    return {
      status: 415,
      message: 'Set Content-Type to application/json or, for a file, to application/octet-stream.',
    };
  }
  if (statusCode < 500) return { status: statusCode, message };
  if (isDiskFull(error)) {
    const why = error instanceof NoRoomError ? ` (${message})` : '';
    return {
      status: 507,
      message: `The gateway's disk is full${why}. Free some space there, and try again.`,
    };
  }
  return { status: 500, message: `The gateway failed (${errorCode(error) ?? message}). Its log says more.` };
}
