import { randomUUID, sign, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { makeCertificate } from '../../../../../test/support/certificates.ts';

/** Serves on loopback until the test ends. */
export async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, host: `127.0.0.1:${server.address().port}` };
}

/** Passes a request on to the registry at `host`. `relay` may send the answer's body in its own way. */
export function forward(host, asked, reply, relay = (answer) => answer.pipe(reply)) {
  const { method, headers, url } = asked;
  request(`http://${host}${url}`, { method, headers }, (answer) => {
    reply.writeHead(answer.statusCode, answer.headers);
    relay(answer);
  }).end();
}

/** A token server for docker-registry. It knows alice with the password "right:one", and the refresh token "refresh". */
export async function startTokenServer(dir) {
  makeCertificate(dir, 'tokens');
  const rootcertbundle = join(dir, 'tokens.pem');
  const x5c = [new X509Certificate(readFileSync(rootcertbundle)).raw.toString('base64')];
  const key = { key: readFileSync(join(dir, 'tokens.key')), dsaEncoding: 'ieee-p1363' };
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const { host } = await serve(async (asked, reply) => {
    const isPost = asked.method === 'POST';
    const fields = new URLSearchParams(isPost ? await text(asked) : asked.url.split('?')[1]);
    const { authorization } = asked.headers;
    const isAlice =
      authorization === `Basic ${btoa('alice:right:one')}` || fields.get('refresh_token') === 'refresh';
    if (authorization && !isAlice) return reply.writeHead(401).end();
    const [type, name, action] = fields.get('scope').split(':');
    const access = isAlice || name.startsWith('public/') ? [{ type, name, actions: [action] }] : [];
    const exp = Math.floor(Date.now() / 1000) + 300;
    const claims = { iss: 'test', aud: fields.get('service'), exp, jti: randomUUID(), access };
    const signed = `${encode({ typ: 'JWT', alg: 'ES256', x5c })}.${encode(claims)}`;
    const token = `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
    return reply.end(JSON.stringify(isPost ? { access_token: token } : { token }));
  });
  return { token: { realm: `http://${host}/token`, service: 'a registry', issuer: 'test', rootcertbundle } };
}
