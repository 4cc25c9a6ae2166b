// HTTP as a cluster needs it: through the user's proxy, and trusting the authorities that the system trusts.
import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createSecureContext, rootCertificates } from 'node:tls';
import { isLoopback } from '@intertie/api';
import { UserError } from '@intertie/common';
import { attempt } from 'es-toolkit';
import type { Dispatcher } from 'undici';

const MAX_REDIRECTS = 10;
const TIMEOUTS = { headersTimeout: 30_000, bodyTimeout: 60_000 };

/** Where Debian, Red Hat and SUSE keep the system's authorities. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

export interface Request {
  method?: 'GET' | 'HEAD' | 'POST';
  headers?: Record<string, string | undefined>;
  body?: string;
}

/** `url` is the address that answered, after any redirects. */
export type Response = Dispatcher.ResponseData & { url: URL };
export type Transport = (url: URL, request?: Request) => Promise<Response>;

export async function transportFor(host: string): Promise<Transport> {
  const { Agent, EnvHttpProxyAgent } = await import('./undici.ts');
  const tls = { secureContext: createSecureContext({ ca: authoritiesFor(host) }) };
  const direct = new Agent({ connect: tls });
  const httpsProxy = proxyAddress();
  const proxied = httpsProxy
    ? new EnvHttpProxyAgent({
        httpsProxy,
        httpProxy: httpsProxy,
        connect: tls,
        requestTls: tls,
        proxyTls: tls,
      })
    : direct;
  const isLocalRegistry = isLoopback(new URL(`https://${host}`).hostname);

  return async (first, { method = 'GET', headers, body } = {}) => {
    let url = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (
        url.protocol !== 'https:' &&
        !(url.protocol === 'http:' && isLocalRegistry && isLoopback(url.hostname))
      )
        throw new UserError(
          `${host} points to ${url.origin}, which is not HTTPS. Tell the registry's administrator.`,
        );
      const response = await (isLoopback(url.hostname) ? direct : proxied).request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        body,
        // Blobs often come from another server, which must not learn the user's token.
        headers: {
          'user-agent': 'intertie',
          ...headers,
          ...(url.origin !== first.origin && { authorization: undefined }),
        },
        ...TIMEOUTS,
      });
      const location = String(response.headers.location ?? '');
      // A body holds a secret too, so it is never sent on.
      const isRedirect = Math.floor(response.statusCode / 100) === 3 && location && body === undefined;
      if (!isRedirect || !URL.canParse(location, url.href)) return { ...response, url };
      await response.body.dump();
      url = new URL(location, url);
    }
    throw new UserError(`${host} redirects without end. Tell the registry's administrator.`);
  };
}

/** As for curl, the scheme may be left out. */
function proxyAddress(): string | undefined {
  const given = process.env.https_proxy || process.env.HTTPS_PROXY;
  const address = given && (given.includes('://') ? given : `http://${given}`);
  if (address && !URL.canParse(address))
    throw new UserError('The variable https_proxy is not an address. Write it as http://HOST:PORT.');
  return address;
}

function authoritiesFor(host: string): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const ofHost = [join(homedir(), '.config/containers'), '/etc/containers', '/etc/docker'].flatMap((base) => {
    const dir = join(base, 'certs.d', host);
    const [, names] = attempt(() => readdirSync(dir));
    return (names ?? []).filter((name) => name.endsWith('.crt')).map((name) => join(dir, name));
  });
  const read = (paths: (string | undefined)[]): string[] =>
    paths.flatMap((path) => (path && attempt(() => readFileSync(path, 'utf8'))[1]) || []);
  const system = read(SYSTEM_BUNDLES).slice(0, 1);
  return [
    ...(system.length > 0 ? system : rootCertificates),
    ...read([SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...ofHost]),
  ];
}
