import { isLoopback } from '@intertie/api';
import type { FastifyRequest } from 'fastify';

/** Returns a refusal if the request seems to come from another web site's page in a user's browser. */
export function originProblem(request: FastifyRequest): string | undefined {
  const own = URL.parse(`${request.protocol}://${request.headers.host}`);
  // With DNS rebinding, an attacker's host name resolves to this machine. With TLS the certificate prevents that.
  if (request.protocol === 'http' && !isLoopback(own?.hostname ?? ''))
    return 'Without TLS the gateway answers only to the names 127.0.0.1, [::1] and localhost. Use one of them.';
  return isSameOrigin(request, own) || isLinkToOpenPage(request)
    ? undefined
    : 'The request comes from a page of another web origin, and the gateway answers only its own.';
}

/** Sec-Fetch-Site comes first, because it stays correct behind a proxy. A client with neither header is no browser. */
function isSameOrigin({ headers }: FastifyRequest, own: URL | null): boolean {
  const { origin, 'sec-fetch-site': site } = headers;
  if (site !== undefined) return site === 'same-origin' || site === 'none';
  return origin === undefined || origin === own?.origin;
}

/** Any page may link to the dashboard, because it cannot read the page that the link opens. */
function isLinkToOpenPage({ method, headers, routeOptions }: FastifyRequest): boolean {
  return (
    method === 'GET' && headers['sec-fetch-dest'] === 'document' && routeOptions.config.access === 'anyone'
  );
}
