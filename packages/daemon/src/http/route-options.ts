import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';

/** A route's zod schemas check its request, type its handler, and describe it in the OpenAPI document. */
export type Routes = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

declare module 'fastify' {
  interface FastifyRequest {
    /** Whose token came with the request. */
    user: string;
    /** Whether the user holds the site's own token, or has the admin role. */
    isAdmin: boolean;
  }

  interface FastifyContextConfig {
    /** Who may call the route. By default, whoever has a token. */
    access?: 'anyone' | 'admin';
    /** A repeat under its idempotency key is answered from the receipt, whatever has become of the job in the path. */
    isRepeatable?: boolean;
  }
}
