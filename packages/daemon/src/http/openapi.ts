import swagger, { type SwaggerTransform, type SwaggerTransformObject } from '@fastify/swagger';
import { errorReply } from '@intertie/api';
import { upperFirst } from 'es-toolkit';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import * as z from 'zod';
import { forAnyone, type Routes } from './route-options.ts';

/** Collects the routes for the OpenAPI document as they are added, so it must be called before any of them. */
export function collectRoutes(server: FastifyInstance): void {
  server.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Intertie',
        version: '1',
        description: "A gateway's HTTP API. Times are ISO 8601, in UTC.",
      },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: describeRoute,
    transformObject: withNamedSchemas,
  });
}

export function openapiRoutes(routes: Routes): void {
  routes.get(
    '/openapi.json',
    forAnyone('Describe this API', z.unknown().describe('An OpenAPI 3.1 document.')),
    () => routes.swagger(),
  );
}

/** Derives an operation's id, tag and security from the route's path and access. */
const describeRoute: SwaggerTransform = (document) => {
  const { schema = {}, url, route } = document;
  const words =
    url
      .replace(/^\/v1/, '')
      .replaceAll(':', 'by/')
      .match(/[a-z\d]+/gi) ?? [];
  const access = route.config?.access;
  const derived = {
    operationId: String(route.method).toLowerCase() + words.map(upperFirst).join(''),
    tags: words.slice(0, 1),
    // OpenAPI 3.1 lets a bearer scheme name the roles that it needs.
    security: access && (access === 'anyone' ? [] : [{ token: ['admin'] }]),
  };
  const response = { ...(schema.response as object), default: errorReply };
  return jsonSchemaTransform({ ...document, schema: { ...derived, ...schema, response } });
};

/** Drops unused schemas. The library adds a request variant of each named schema, even if no request uses it. */
const withNamedSchemas: SwaggerTransformObject = (document) => {
  const whole = jsonSchemaTransformObject(document);
  if (!('components' in whole) || !whole.components?.schemas) return whole;
  const { schemas } = whole.components;
  const used = new Set(schemaNamesIn(whole.paths));
  for (const name of used) for (const inner of schemaNamesIn(schemas[name])) used.add(inner);
  for (const name of Object.keys(schemas)) if (!used.has(name)) delete schemas[name];
  return whole;
};

function schemaNamesIn(part: unknown): string[] {
  return JSON.stringify(part).match(/(?<=#\/components\/schemas\/)\w+/g) ?? [];
}
