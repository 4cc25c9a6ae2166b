import swagger, { type SwaggerTransform, type SwaggerTransformObject } from '@fastify/swagger';
import { errorReply } from '@intertie/api';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import * as z from 'zod';
import type { Routes } from './route-options.ts';

/** Must come before the routes, which it collects as they are added. */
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
    {
      config: { access: 'anyone' },
      schema: {
        summary: 'Describe this API',
        response: { 200: z.unknown().describe('An OpenAPI 3.1 document.') },
      },
    },
    () => routes.swagger(),
  );
}

/** Adds what follows from a route's path and its access, so that neither is said twice. */
const describeRoute: SwaggerTransform = (document) => {
  const { schema = {}, url, route } = document;
  const words =
    url
      .replace(/^\/v1/, '')
      .replaceAll(':', 'by/')
      .match(/[a-z\d]+/gi) ?? [];
  const access = route.config?.access;
  const derived = {
    operationId: String(route.method).toLowerCase() + words.map(capitalised).join(''),
    tags: words.slice(0, 1),
    // OpenAPI 3.1 lets a bearer scheme name the roles that it needs.
    security: access && (access === 'anyone' ? [] : [{ token: ['admin'] }]),
  };
  const response = { ...(schema.response as object), default: errorReply };
  return jsonSchemaTransform({ ...document, schema: { ...derived, ...schema, response } });
};

/** The library makes a twin of each named schema for requests, whether or not a request uses it. */
const withNamedSchemas: SwaggerTransformObject = (document) => {
  const whole = jsonSchemaTransformObject(document);
  if (!('components' in whole) || !whole.components?.schemas) return whole;
  const { schemas } = whole.components;
  const used = new Set(namesIn(whole.paths));
  for (const name of used) for (const inner of namesIn(schemas[name])) used.add(inner);
  for (const name of Object.keys(schemas)) if (!used.has(name)) delete schemas[name];
  return whole;
};

function namesIn(part: unknown): string[] {
  return JSON.stringify(part).match(/(?<=#\/components\/schemas\/)\w+/g) ?? [];
}

function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
