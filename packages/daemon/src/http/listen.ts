import { once } from 'node:events';
import { createServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { errorCode } from '@intertie/common';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { listenError } from '../config/listen-error.ts';
import type { Config } from '../config/schema.ts';
import { certifiedHost, readCertificate, watchCertificate } from './certificate.ts';

const HEADERS_TIMEOUT_MS = 60_000;

declare module 'fastify' {
  interface FastifyInstance {
    /** The URL at which users reach the API. It exists only with TLS. */
    secureUrl?(): string;
  }
}

/**
 * Returns the URL for commands on this machine. Under TLS that is a second, plain listener on loopback,
 * so that local commands work whatever the certificate's name and expiry date.
 */
export async function listen(server: FastifyInstance, api: Config['api'], log: Logger): Promise<string> {
  const { listen: address, tls_cert: certPath, tls_key: keyPath } = api;
  const refuse = (error: Error): never => {
    throw listenError(`${address.host}:${address.port}`, 'api.listen', errorCode(error) ?? error.message);
  };
  if (!certPath || !keyPath) {
    await server.ready();
    // The address is copied, because Fastify changes its argument.
    return server.listen({ ...address }).catch(refuse);
  }

  const paths = { certPath, keyPath };
  let certificate = await readCertificate(paths, log);
  const secure = createServer(
    {
      ...certificate,
      keepAliveTimeout: server.server.keepAliveTimeout,
      headersTimeout: HEADERS_TIMEOUT_MS,
      // A large upload may take any length of time.
      requestTimeout: 0,
    },
    server.routing,
  );
  const stopWatching = watchCertificate(paths, log, (renewed) => {
    secure.setSecureContext(renewed);
    certificate = renewed;
  });
  server.decorate('secureUrl', () => {
    const host = certifiedHost(certificate, address.host);
    return `https://${isIPv6(host) ? `[${host}]` : host}:${(secure.address() as AddressInfo).port}`;
  });
  server.addHook('onClose', async () => {
    stopWatching();
    secure.close().closeAllConnections();
  });
  await server.ready();
  await once(secure.listen(address), 'listening').catch(refuse);
  log.info({ host: address.host, port: (secure.address() as AddressInfo).port }, 'the API listens with TLS');
  return server.listen({ host: '127.0.0.1', port: 0 });
}
