import type { FastifySchema } from 'fastify';
import type { FastifyPluginAsyncZod } from 'fastify-type-provider-zod';
import * as z from 'zod';
import type { Caller } from '../users/caller.ts';

/** A route's zod schemas validate its request, type its handler, and describe it in the OpenAPI document. */
export type Routes = Parameters<FastifyPluginAsyncZod>[0];

declare module 'fastify' {
  /** Authentication copies the caller's fields onto the request, so a route can pass its request as the `Caller`. */
  interface FastifyRequest extends Caller {}

  interface FastifyContextConfig {
    /** Who may call the route. By default, any user with a valid token may. */
    access?: Access;
    /** A repeat with the same idempotency key gets the first answer, even if the job in the path has been removed. */
    isRepeatable?: boolean;
  }
}

type Access = 'anyone' | 'admin' | undefined;

/** Makes a route's options from its summary, the schema of its reply, and the schemas of its request. */
type RouteOptions = <Reply, Request extends FastifySchema = FastifySchema>(
  summary: string,
  reply: Reply,
  request?: Request,
) => { config: { access: Access }; schema: NoInfer<Request & { response: { 200: Reply } }> };

function routeOptionsFor(access: Access): RouteOptions {
  return (summary, reply, request) => ({
    config: { access },
    schema: Object.assign({ summary, response: { 200: reply } }, request),
  });
}

export const forUsers = routeOptionsFor(undefined);
/** A route that changes the site, or shows who is part of it, is for administrators only. */
export const forAdmin = routeOptionsFor('admin');
export const forAnyone = routeOptionsFor('anyone');

/** Replies with an empty JSON object once the action is done. */
export async function replyEmpty(action: unknown): Promise<Record<string, never>> {
  await action;
  return {};
}

export const BYTES_TYPE = 'application/octet-stream';
/** A body of bytes is streamed, so there is nothing to validate. */
export const bytesBody = z.unknown().meta({ type: 'string', format: 'binary' });
export const bytesReply = { description: 'The bytes.', content: { [BYTES_TYPE]: { schema: bytesBody } } };
